#include "generators/kaleidoscope/library.h"

#include "backend/ir/float_bits.h"
#include "oracle/reference/host/host.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace lockstep::generators::kaleidoscope {
namespace {

using Arguments = std::span<const Value>;

template <Op Operation>
Value asOp(Builder &builder, std::string_view /*name*/, Arguments arguments) {
  return builder.emit(Operation, arguments);
}

Value asHostCall(Builder &builder, std::string_view name, Arguments arguments) {
  const FunctionId function =
      oracle::declareHostFunction(builder.module(), fmt::format("lockstep.{}", name));
  return builder.call(function, {arguments.begin(), arguments.end()});
}

Value putchard(Builder &builder, std::string_view /*name*/, Arguments arguments) {
  const Value character = builder.fptosiSat(arguments[0], kI32);
  builder.call(oracle::declareHostFunction(builder.module(), "putchar"), {character});
  return builder.floating(kF64, 0);
}

GlobalId printdFormat(Module &module) {
  const std::string name = "printd.format";
  const GlobalId known = module.findGlobal(name);
  return known ? known
               : module.addGlobal({.name = name,
                                   .bytes = {'%', 'f', '\n', 0},
                                   .constant = true,
                                   .linkage = Linkage::Private});
}

Value printd(Builder &builder, std::string_view /*name*/, Arguments arguments) {
  // printf shows a NaN's sign, which differs between correct compilers.
  const Value number = arguments[0];
  const Value isNan = builder.fcmp(Predicate::FUno, number, number);
  const Value bits = builder.bitcast(number, kI64);
  const Value shownBits =
      builder.select(isNan, builder.constant(kI64, ir::quietNanBits(kF64)), bits);
  const Value shown = builder.bitcast(shownBits, kF64);
  const Value format = builder.address(printdFormat(builder.module()));
  builder.call(oracle::declareHostFunction(builder.module(), "printf"), {format, shown});
  return builder.floating(kF64, 0);
}

constexpr auto kLibrary = std::to_array<LibraryFunction>({
    {"putchard", 1, putchard},
    {"printd", 1, printd},
    {"sqrt", 1, asOp<Op::Sqrt>},
    {"fabs", 1, asOp<Op::FAbs>},
    {"floor", 1, asOp<Op::Floor>},
    {"ceil", 1, asOp<Op::Ceil>},
    {"fmod", 2, asOp<Op::FRem>},
    {"sin", 1, asHostCall},
    {"cos", 1, asHostCall},
    {"tan", 1, asHostCall},
    {"atan", 1, asHostCall},
    {"exp", 1, asHostCall},
    {"log", 1, asHostCall},
    {"atan2", 2, asHostCall},
    {"pow", 2, asHostCall},
});

} // namespace

std::span<const LibraryFunction> library() { return kLibrary; }

const LibraryFunction *findInLibrary(std::string_view name) {
  const auto *found = std::ranges::find(kLibrary, name, &LibraryFunction::name);
  return found == kLibrary.end() ? nullptr : found;
}

bool isTakenByLibrary(std::string_view name) { return name == "putchar" || name == "printf"; }

} // namespace lockstep::generators::kaleidoscope
