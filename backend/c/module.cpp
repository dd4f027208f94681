#include "backend/c/handles.h"
#include "backend/codegen/module_code.h"

#include <lockstep/object.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <new>
#include <string>

// Modules, and compiling them.
using namespace lockstep;
using namespace lockstep::c;

namespace {

template <typename Make> ls_module *makeModule(ls_error *error, Make make) {
  try {
    return make();
  } catch (...) {
    reportException(error);
    return nullptr;
  }
}

/// Reports the error of the work, or an earlier one.
template <typename Work> auto withWholeModule(ls_module *module, ls_error *error, Work work) {
  const auto result = guarded(module, [&] {
    require(module->builders.empty(), "a builder of the module is not finished");
    return work();
  });
  isSound(module, error);
  return result;
}

void *copyForFree(const void *bytes, size_t size) {
  void *copy = std::malloc(size);
  if (copy == nullptr) {
    throw std::bad_alloc();
  }
  return std::memcpy(copy, bytes, size);
}

std::vector<Param> paramsFromC(const ls_param *params, size_t count) {
  std::vector<Param> converted;
  for (const ls_param &given : listOf(params, count)) {
    Param &param =
        converted.emplace_back(fromC(given.type), fromC(given.extension, Extension::Zero));
    param.passing = fromC(given.passing, Passing::StructReturn);
    param.size = given.size;
    param.alignment = given.alignment;
  }
  return converted;
}

Linkage linkageOf(unsigned attributes) {
  return (attributes & LS_INTERNAL) != 0 ? Linkage::Internal : Linkage::External;
}

void addPointer(ls_module *module, ls_global global, const Relocation &relocation) {
  guarded(module, [&] {
    require(global.index < module->module.globalCount(), "the global is not one of this module");
    std::vector<Relocation> &all = module->module.global(fromC(global)).relocations;
    all.insert(std::ranges::upper_bound(all, relocation.position, {}, &Relocation::position),
               relocation);
  });
}

CompileOptions optionsFromC(const ls_compile_options *options) {
  const ls_compile_options given = options != nullptr ? *options : ls_compile_options{};
  CompileOptions converted{.optimize = !given.no_optimization,
                           .cpu = fromC(given.cpu, Cpu::Host),
                           .gate = gateFromC(given.gate, given.context),
                           .verify = !given.no_verification,
                           .checkBackend = given.check_backend,
                           .ownPages = given.own_pages,
                           .tellDebugger = given.tell_debugger,
                           .tellProfiler = given.tell_profiler};
  if (given.resolve != nullptr) {
    converted.resolve = [resolve = given.resolve, context = given.context](std::string_view name) {
      return resolve(context, std::string(name).c_str());
    };
  }
  return converted;
}

} // namespace

ls_module *ls_module_create() {
  return makeModule(nullptr, [] { return new ls_module; });
}

ls_module *ls_module_parse(const char *text, ls_error *error) {
  return makeModule(error, [&] { return new ls_module{unwrap(parseModule(fromC(text)))}; });
}

ls_module *ls_module_copy(const ls_module *module) {
  return makeModule(nullptr, [&] {
    if (!isSound(module, nullptr)) {
      return module != nullptr ? new ls_module{.failed = true, .error = module->error} : nullptr;
    }
    auto *copy = new ls_module{module->module, module->cTypes};
    guarded(copy, [&] { require(module->builders.empty(), "it was copied while being built"); });
    return copy;
  });
}

void ls_module_free(ls_module *module) { delete module; }

bool ls_module_verify(ls_module *module, ls_error *error) {
  return withWholeModule(module, error, [&] {
    unwrap(verify(module->module));
    return true;
  });
}

char *ls_module_print(ls_module *module, ls_error *error) {
  return withWholeModule(module, error, [&] {
    // The printer trusts the ids that it meets.
    unwrap(verify(module->module));
    const std::string text = toString(module->module);
    return static_cast<char *>(copyForFree(text.c_str(), text.size() + 1));
  });
}

void ls_set_pinned_registers(ls_module *module, unsigned count) {
  guarded(module, [&] { module->module.setPinnedRegisters(count); });
}

// NOLINTBEGIN(readability-identifier-naming): as c.h names the parameters.
ls_signature ls_add_signature(ls_module *module, const ls_param *results, size_t result_count,
                              const ls_param *params, size_t param_count, bool variadic) {
  return guarded(module, [&] {
    const Signature signature{paramsFromC(results, result_count), paramsFromC(params, param_count),
                              variadic};
    return ls_signature{module->module.addSignature(signature).index};
  });
}

ls_signature ls_add_simple_signature(ls_module *module, ls_type result, const ls_type *params,
                                     size_t param_count) {
  return guarded(module, [&] {
    Signature signature{.results = std::vector<Param>(result != LS_VOID ? 1 : 0, fromC(result))};
    for (const ls_type type : listOf(params, param_count)) {
      signature.params.emplace_back(fromC(type));
    }
    return ls_signature{module->module.addSignature(signature).index};
  });
}
// NOLINTEND(readability-identifier-naming)

ls_function ls_add_function(ls_module *module, const char *name, ls_signature signature,
                            unsigned attributes) {
  return guarded(module, [&] {
    Function function{.name = std::string(fromC(name)),
                      .signature = fromC(signature),
                      .linkage = linkageOf(attributes),
                      .noInline = (attributes & LS_NO_INLINE) != 0};
    return ls_function{module->module.addFunction(std::move(function)).index};
  });
}

ls_global ls_add_global(ls_module *module, const char *name, const void *bytes, size_t size,
                        uint16_t alignment, unsigned attributes) {
  return guarded(module, [&] {
    require(size <= codegen::kMaxSectionSize, "a global is too large");
    Global global{.name = std::string(fromC(name)),
                  .bytes = std::vector<uint8_t>(size),
                  .alignment = alignment,
                  .constant = (attributes & LS_CONSTANT) != 0,
                  .linkage = linkageOf(attributes)};
    if (bytes != nullptr) {
      std::copy_n(static_cast<const uint8_t *>(bytes), size, global.bytes.begin());
    }
    return ls_global{module->module.addGlobal(std::move(global)).index};
  });
}

ls_global ls_declare_global(ls_module *module, const char *name) {
  return guarded(module, [&] {
    return ls_global{
        module->module.addGlobal({.name = std::string(fromC(name)), .declared = true}).index};
  });
}

void ls_point_to_global(ls_module *module, ls_global global, uint32_t position, ls_global target,
                        int64_t offset) {
  addPointer(module, global, {position, {.global = fromC(target), .offset = offset}});
}

void ls_point_to_function(ls_module *module, ls_global global, uint32_t position,
                          ls_function target) {
  addPointer(module, global, {position, {.function = fromC(target)}});
}

ls_function ls_find_function(ls_module *module, const char *name) {
  return guarded(module,
                 [&] { return ls_function{module->module.findFunction(fromC(name)).index}; });
}

ls_global ls_find_global(ls_module *module, const char *name) {
  return guarded(module, [&] { return ls_global{module->module.findGlobal(fromC(name)).index}; });
}

ls_code *ls_compile(ls_module *module, const ls_compile_options *options, ls_error *error) {
  const std::unique_ptr<ls_module> owned(module);
  return withWholeModule(module, error, [&] {
    return new ls_code{unwrap(compile(std::move(module->module), optionsFromC(options)))};
  });
}

void *ls_compile_to_object(ls_module *module, const ls_compile_options *options, size_t *size,
                           ls_error *error) {
  const std::unique_ptr<ls_module> owned(module);
  return withWholeModule(module, error, [&] {
    require(size != nullptr, "there is no place for the size");
    const std::vector<uint8_t> bytes =
        unwrap(compileToObject(std::move(module->module), optionsFromC(options)));
    *size = bytes.size();
    return copyForFree(bytes.data(), bytes.size());
  });
}

void *ls_code_address(const ls_code *code, const char *name) {
  return code != nullptr && name != nullptr ? code->code.address(name) : nullptr;
}

ls_any_function *ls_code_function(const ls_code *code, const char *name) {
  return ls_code_size(code, name) != 0 ? code->code.function<ls_any_function>(name) : nullptr;
}

size_t ls_code_size(const ls_code *code, const char *name) {
  return code != nullptr && name != nullptr ? code->code.instructions(name).size() : 0;
}

void ls_code_free(ls_code *code) { delete code; }
