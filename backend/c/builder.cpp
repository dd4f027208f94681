#include "backend/c/handles.h"

#include <vector>

// The builder, but for its instructions.
using namespace lockstep;
using namespace lockstep::c;

ls_builder *ls_build(ls_module *module, ls_function function, const ls_builder_options *options) {
  return guarded(module, [&] {
    const ls_builder_options given = options != nullptr ? *options : ls_builder_options{};
    BuilderOptions converted{!given.no_folding, !given.no_rules, !given.no_reuse,
                             gateFromC(given.gate, given.context)};
    module->builders.push_back(
        {module, Builder(module->module, fromC(function), std::move(converted))});
    return &module->builders.back();
  });
}

bool ls_finish(ls_builder *b, ls_error *error) {
  if (b == nullptr) {
    report(error, "there is no builder, as the module had failed before");
    return false;
  }
  ls_module *module = b->owner;
  guarded(b, [&] { unwrap(b->builder.finish()); });
  module->builders.remove_if([&](const ls_builder &each) { return &each == b; });
  return isSound(module, error);
}

ls_type ls_type_of(ls_builder *b, ls_value value) {
  return guarded(b, [&] { return toC(b->builder.typeOf(fromC(value))); });
}

void ls_set_name(ls_builder *b, ls_value value, const char *name) {
  guarded(b, [&] { b->builder.setName(fromC(value), fromC(name)); });
}

ls_block ls_create_block(ls_builder *b, const char *name) {
  return guarded(b, [&] { return toC(b->builder.createBlock(name != nullptr ? name : "")); });
}

ls_block ls_current_block(ls_builder *b) {
  return guarded(b, [&] { return toC(b->builder.currentBlock()); });
}

void ls_set_block(ls_builder *b, ls_block block) {
  guarded(b, [&] { b->builder.setBlock(fromC(block)); });
}

bool ls_is_terminated(ls_builder *b, ls_block block) {
  return guarded(b, [&] { return b->builder.isTerminated(fromC(block)); });
}

void ls_add_incoming(ls_builder *b, ls_value phi, ls_value x, ls_block from) {
  guarded(b, [&] { b->builder.addIncoming(fromC(phi), fromC(x), fromC(from)); });
}

void ls_retarget(ls_builder *b, ls_block block, ls_block from, ls_block to) {
  guarded(b, [&] { b->builder.retarget(fromC(block), fromC(from), fromC(to)); });
}

ls_value ls_argument(ls_builder *b, unsigned index) {
  return guarded(b, [&] { return toC(b->builder.argument(index)); });
}

ls_value ls_integer(ls_builder *b, ls_type type, int64_t value) {
  return guarded(b, [&] { return toC(b->builder.integer(fromC(type), value)); });
}

ls_value ls_floating(ls_builder *b, ls_type type, double value) {
  return guarded(b, [&] { return toC(b->builder.floating(fromC(type), value)); });
}

ls_value ls_pointer(ls_builder *b, const void *address) {
  return guarded(
      b, [&] { return toC(b->builder.constant(kPtr, reinterpret_cast<uintptr_t>(address))); });
}

// NOLINTNEXTLINE(readability-identifier-naming): as c.h names the parameter.
ls_value ls_constant(ls_builder *b, ls_type type, const uint64_t *words, size_t word_count) {
  return guarded(b, [&] {
    require(listOf(words, word_count).size() % 2 == 0, "a constant needs two words for each lane");
    std::vector<Bits> lanes;
    for (size_t low = 0; low < word_count; low += 2) {
      lanes.push_back(Bits{words[low + 1]} << kI64.bits() | words[low]);
    }
    return toC(b->builder.constant(fromC(type), lanes));
  });
}

ls_value ls_poison(ls_builder *b, ls_type type) {
  return guarded(b, [&] { return toC(b->builder.poison(fromC(type))); });
}

ls_value ls_undef(ls_builder *b, ls_type type) {
  return guarded(b, [&] { return toC(b->builder.undef(fromC(type))); });
}

ls_value ls_global_address(ls_builder *b, ls_global global) {
  return guarded(b, [&] { return toC(b->builder.address(fromC(global))); });
}

ls_value ls_function_address(ls_builder *b, ls_function function) {
  return guarded(b, [&] { return toC(b->builder.address(fromC(function))); });
}

ls_value ls_block_address(ls_builder *b, ls_block block) {
  return guarded(b, [&] { return toC(b->builder.address(fromC(block))); });
}

ls_variable ls_create_variable(ls_builder *b, ls_type type) {
  return guarded(b, [&] { return ls_variable{b->builder.createVariable(fromC(type)).index}; });
}

ls_value ls_get(ls_builder *b, ls_variable variable) {
  return guarded(b, [&] { return toC(b->builder.get(fromC(variable))); });
}

void ls_set(ls_builder *b, ls_variable variable, ls_value value) {
  guarded(b, [&] { b->builder.set(fromC(variable), fromC(value)); });
}

ls_value ls_second(ls_builder *b, ls_value first) {
  return guarded(b, [&] { return toC(b->builder.results(fromC(first)).second); });
}

ls_value ls_call(ls_builder *b, ls_function callee, const ls_value *arguments, size_t count) {
  return guarded(b, [&] { return toC(b->builder.call(fromC(callee), fromC(arguments, count))); });
}
