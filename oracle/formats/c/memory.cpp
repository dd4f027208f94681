#include "backend/ir/bits.h"
#include "oracle/formats/c/function_writer.h"

namespace lockstep::oracle::c {
namespace {

std::string_view copier(const Details &access) {
  return access.has(kVolatile) ? "copy_volatile" : "memcpy";
}

} // namespace

/// Whether one access of the C type touches exactly the bytes that the IR's type has.
bool FunctionWriter::hasPlainLayout(Type type) const {
  return spelling_.dialect().gnu &&
         (type.isVector() ? spelling_.isNativeVector(type) : isStandardWidth(type.bits()));
}

std::string FunctionWriter::lvalue(Type type, std::string_view address, const Details &access) {
  return fmt::format("*({}{} *){}", access.has(kVolatile) ? "volatile " : "",
                     spelling_.accessType(type, access.alignment >= ir::naturalAlignment(type)),
                     address);
}

void FunctionWriter::load(const Term &result, std::string_view address, const Details &access) {
  const Type type = result.type;
  if (hasPlainLayout(type)) {
    line("{} = {};", result.text, lvalue(type, address, access));
  } else if (isStandardWidth(type.bits())) {
    line("{}(&{}, (void *){}, {});", copier(access), result.text, address,
         spelling_.storeSize(type));
  } else if (!type.isVector()) {
    line("{{ u{} bits = 0; {}(&bits, (void *){}, {}); {} = {}; }}", containerBits(type),
         copier(access), address, type.storeSize(), result.text, spelling_.wrap(type, "bits"));
  } else {
    line("for (int i = 0; i < {}; ++i) {{", type.lanes());
    line("  u{0} bits = 0; copy_bits(&bits, 0, (void *){1}, i * {2}, {2}); {3} = bits; }}",
         containerBits(type), address, type.bits(), spelling_.lane(result, "i").text);
  }
}

void FunctionWriter::store(const Term &value, std::string_view address, const Details &access) {
  const Type type = value.type;
  if (hasPlainLayout(type)) {
    line("{} = {};", lvalue(type, address, access), value.text);
  } else if (isStandardWidth(type.bits()) || !type.isVector()) {
    const Type stored = isStandardWidth(type.bits()) ? type : Type::integer(containerBits(type));
    line("{{ {} bits = {}; {}((void *){}, &bits, {}); }}", spelling_.type(stored), value.text,
         copier(access), address, spelling_.storeSize(type));
  } else {
    line("{{ u8 packed[{}] = {{0}};", type.storeSize());
    line("  for (int i = 0; i < {}; ++i) {{", type.lanes());
    line("    u{0} bits = {1}; copy_bits(packed, i * {2}, &bits, 0, {2}); }}", containerBits(type),
         spelling_.lane(value, "i").text, type.bits());
    line("  {}((void *){}, packed, {}); }}", copier(access), address, type.storeSize());
  }
}

void FunctionWriter::bitcast(Value value) {
  const Term result = term(value);
  const Term source = operand(value, 0);
  if (!result.type.isVector() && !source.type.isVector()) {
    line("{} = {};", result.text, spelling_.fromBits(result.type, spelling_.toBits(source).text));
  } else if (spelling_.isNativeVector(result.type) && spelling_.isNativeVector(source.type)) {
    line("{} = ({}){};", result.text, spelling_.type(result.type), source.text);
  } else {
    line("{{ u8 image[{}];", result.type.storeSize());
    store(source, "image", {});
    load(result, "image", {});
    line("}}");
  }
}

void FunctionWriter::storeTruncated(Value value) {
  const Details &access = body_.details(value);
  const Term source = operand(value, 0);
  const Term part{"part", access.memoryType};
  line("{{ {} part = {{0}};", spelling_.type(part.type));
  if (source.type.isVector()) {
    line("for (int i = 0; i < {}; ++i) {} = {};", part.type.lanes(), spelling_.lane(part, "i").text,
         spelling_.lane(source, "i").text);
  } else {
    line("part = {};", spelling_.wrap(part.type, source.text));
  }
  store(part, operand(value, 1).text, access);
  line("}}");
}

/// Unlike C, the IR takes any pointer with a size of zero, and copies an object onto itself.
void FunctionWriter::bulkMemory(Value value) {
  const Op op = body_.op(value);
  const std::string to = operand(value, 0).text;
  const std::string from = operand(value, 1).text;
  const std::string apart = op == Op::MemCpy ? fmt::format(" && {} != {}", to, from) : "";
  line("if ({0} != 0{1}) {2}((void *){3}, {4}{5}, {0});", operand(value, 2).text, apart,
       ir::nameOf(op), to, op == Op::MemSet ? "" : "(void *)", from);
}

void FunctionWriter::stackOp(Value value) {
  const Op op = body_.op(value);
  if (op == Op::VaStart || op == Op::VaEnd) {
    variadic(value);
  } else if (op == Op::Alloca && spelling_.dialect().gnu) {
    line("{0} = (ptr)__builtin_alloca({1} ? {1} : 1); memset((void *){0}, 0, {1});",
         expression(value), operand(value, 0).text);
  } else if (op != Op::LifetimeStart && op != Op::LifetimeEnd) {
    // Ignoring a release of stack would let a loop overflow it.
    spelling_.refuse(ir::nameOf(op));
  }
}

} // namespace lockstep::oracle::c
