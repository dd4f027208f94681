#include "backend/ir/text/literal.h"
#include "generators/conform/boundary_values.h"
#include "generators/conform/families.h"
#include "generators/edit/compact.h"
#include "oracle/reference/host/host.h"

#include <fmt/format.h>

#include <stdexcept>

namespace lockstep::generators::conform {
namespace {

constexpr size_t kGlobalBytes = 160;
constexpr uint16_t kGlobalAlignment = 64;
constexpr size_t kTemplateRows = 96;

void fill(std::string &text, char letter, std::string_view filling) {
  const std::string mark{'$', letter};
  for (size_t at = text.find(mark); at != std::string::npos; at = text.find(mark, at)) {
    text.replace(at, mark.size(), filling);
  }
}

/// Neither zero, nor a splat, nor small enough for a short immediate.
std::string constantOf(Type type) {
  if (type.isPointer()) {
    return "@in";
  }
  std::vector<Bits> lanes(type.lanes());
  for (size_t lane = 0; lane < lanes.size(); ++lane) {
    lanes[lane] = irregularValue(type.element(), lane);
  }
  return ir::formatConstant(type, lanes);
}

std::string preamble() {
  Module module;
  module.addGlobal(inputGlobal());
  module.addGlobal(outputGlobal(kGlobalBytes));
  oracle::declareHostFunction(module, oracle::kExitHandler);
  return toString(module);
}

oracle::Case instantiate(std::string text, Op op, Type type) {
  fill(text, 'T', toString(type));
  fill(text, 'C', constantOf(type));
  fill(text, 'O', ir::nameOf(op));
  Result<Module> module = parseModule(text + "\n" + preamble());
  if (!module) {
    throw std::logic_error(fmt::format("a template of the sweep is not valid: line {}: {}\n{}",
                                       module.error().line, module.error().message, text));
  }
  oracle::Case subject{std::move(*module)};
  const FunctionId function = subject.module.findFunction("f");
  const oracle::Datum pointer{kPtr, {0}, subject.module.findGlobal("in")};
  std::vector<Domain> domains;
  for (const Param &param : subject.module.signature(function).params) {
    domains.push_back({param.type, param.type.isPointer() ? std::vector<Bits>{0}
                                                          : boundaryValues(param.type.element())});
  }
  for (Row &row : packLanes(domains, combinations(domains, kTemplateRows))) {
    for (oracle::Datum &argument : row) {
      argument.base = argument.type.isPointer() ? pointer.base : GlobalId{};
    }
    subject.calls.push_back({function, std::move(row)});
  }
  compact(subject, usedSymbols(subject));
  return subject;
}

} // namespace

Global inputGlobal() {
  Global global{.name = "in", .alignment = kGlobalAlignment};
  for (size_t index = 0; index < kGlobalBytes; ++index) {
    global.bytes.push_back(static_cast<uint8_t>(irregularValue(kI8, index)));
  }
  return global;
}

Global outputGlobal(size_t size) {
  return {.name = "out", .bytes = std::vector<uint8_t>(size), .alignment = kGlobalAlignment};
}

void CellList::addTemplate(std::string form, std::string_view text,
                           std::initializer_list<Filling> fillings) {
  std::string filled(text);
  for (const auto &[letter, filling] : fillings) {
    fill(filled, letter, filling);
  }
  add(std::move(form), [filled = std::move(filled), op = op_, type = type_] {
    return instantiate(filled, op, type);
  });
}

} // namespace lockstep::generators::conform
