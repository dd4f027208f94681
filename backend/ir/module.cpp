#include "backend/ir/body.h"

#include <lockstep/module.h>

#include <algorithm>
#include <utility>

namespace lockstep {
namespace {

template <typename IdType, typename Symbol>
IdType findByName(const std::vector<Symbol> &symbols, std::string_view name) {
  const auto found = std::ranges::find(symbols, name, &Symbol::name);
  return found == symbols.end() ? IdType{} : IdType{static_cast<uint32_t>(found - symbols.begin())};
}

} // namespace

Module::Module() = default;
Module::Module(Module &&other) noexcept = default;
Module &Module::operator=(Module &&other) noexcept = default;
Module::~Module() = default;

Module::Module(const Module &other)
    : signatures_(other.signatures_), functions_(other.functions_), globals_(other.globals_),
      pinnedRegisters_(other.pinnedRegisters_) {
  bodies_.reserve(other.bodies_.size());
  for (const auto &body : other.bodies_) {
    bodies_.push_back(std::make_unique<ir::Body>(*body));
  }
}

Module &Module::operator=(const Module &other) {
  if (this != &other) {
    *this = Module(other);
  }
  return *this;
}

SignatureId Module::addSignature(const Signature &signature) {
  const auto found = std::ranges::find(signatures_, signature);
  const SignatureId id{static_cast<uint32_t>(found - signatures_.begin())};
  if (found == signatures_.end()) {
    signatures_.push_back(signature);
  }
  return id;
}

FunctionId Module::addFunction(Function function) {
  const FunctionId id{functionCount()};
  functions_.push_back(std::move(function));
  bodies_.push_back(std::make_unique<ir::Body>());
  return id;
}

FunctionId Module::addFunction(std::string name, const Signature &signature) {
  return addFunction({.name = std::move(name), .signature = addSignature(signature)});
}

GlobalId Module::addGlobal(Global global) {
  const GlobalId id{globalCount()};
  globals_.push_back(std::move(global));
  return id;
}

bool Module::isDefined(FunctionId id) const { return !body(id).layout().empty(); }

FunctionId Module::findFunction(std::string_view name) const {
  return findByName<FunctionId>(functions_, name);
}

GlobalId Module::findGlobal(std::string_view name) const {
  return findByName<GlobalId>(globals_, name);
}

} // namespace lockstep
