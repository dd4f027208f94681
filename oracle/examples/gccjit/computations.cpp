#include "terms.h"

#include <map>
#include <string_view>

namespace gccjit_plugin {
namespace {

class Computation {
public:
  Computation(const Terms &terms, const lockstep_value &instruction,
              const std::vector<Term> &operands)
      : terms_(terms), op_(instruction.op), variant_(instruction.variant),
        result_(instruction.type), type_(instruction.operands[0]->type), operands_(operands) {}

  Computed compute() const {
    if (op_ == "freeze" || op_ == "copy" || op_ == "pi") {
      return {operands_[0]};
    }
    if (op_ == "bitcast") {
      return {type_.kind == result_.kind ? operands_[0]
                                         : terms_.bitcast(operands_[0], terms_.typeOf(result_))};
    }
    if (op_.ends_with(".overflow") || (op_.ends_with(".sat") && type_.kind == LOCKSTEP_INTEGER)) {
      return checked();
    }
    const Term term = type_.kind == LOCKSTEP_FLOAT ? onFloats() : onIntegers();
    if (term == nullptr) {
      throw Unsupported(std::string(op_));
    }
    return {result_.kind == LOCKSTEP_FLOAT ? terms_.cast(term, terms_.typeOf(result_))
                                           : terms_.wrap(term, result_)};
  }

private:
  Term operand(size_t index, bool isSigned) const {
    return isSigned ? terms_.withSign(operands_[index], type_) : operands_[index];
  }
  Term number(uint64_t value) const { return terms_.constant(type_, value); }

  /// Null for any other name.
  Term arithmetic(std::string_view name, Term x, Term y) const {
    static const std::map<std::string_view, gcc_jit_binary_op> ops = {
        {"add", GCC_JIT_BINARY_OP_PLUS},      {"sub", GCC_JIT_BINARY_OP_MINUS},
        {"mul", GCC_JIT_BINARY_OP_MULT},      {"div", GCC_JIT_BINARY_OP_DIVIDE},
        {"rem", GCC_JIT_BINARY_OP_MODULO},    {"and", GCC_JIT_BINARY_OP_BITWISE_AND},
        {"or", GCC_JIT_BINARY_OP_BITWISE_OR}, {"xor", GCC_JIT_BINARY_OP_BITWISE_XOR},
        {"shl", GCC_JIT_BINARY_OP_LSHIFT},    {"shr", GCC_JIT_BINARY_OP_RSHIFT}};
    const auto found = ops.find(name);
    return found == ops.end() ? nullptr : terms_.binary(found->second, x, y);
  }

  Term relation(std::string_view name, Term x, Term y) const {
    static const std::map<std::string_view, gcc_jit_comparison> ops = {
        {"eq", GCC_JIT_COMPARISON_EQ}, {"ne", GCC_JIT_COMPARISON_NE},
        {"lt", GCC_JIT_COMPARISON_LT}, {"le", GCC_JIT_COMPARISON_LE},
        {"gt", GCC_JIT_COMPARISON_GT}, {"ge", GCC_JIT_COMPARISON_GE}};
    return terms_.wrap(terms_.compare(ops.at(name), x, y), kBit);
  }

  Term onIntegers() const {
    if (op_ == "icmp") {
      const bool isSigned = variant_.front() == 's';
      return relation(variant_.substr(variant_.size() - 2), operand(0, isSigned),
                      operand(1, isSigned));
    }
    if (op_ == "fshl" || op_ == "fshr") {
      return funnelShift();
    }
    if (operands_.size() == 1) {
      return unaryOnInteger();
    }
    if (const Term plain = arithmetic(op_, operands_[0], operands_[1])) {
      return plain;
    }
    // The others start with a letter that says how they read their operands.
    const bool isSigned = op_.front() == 's' || op_ == "ashr";
    const Term x = operand(0, isSigned);
    const Term y = operand(1, isSigned && op_ != "ashr");
    if (op_.ends_with("min") || op_.ends_with("max")) {
      return terms_.choose(relation(op_.ends_with("min") ? "lt" : "gt", x, y), operands_[0],
                           operands_[1]);
    }
    return arithmetic(op_.substr(1), x, y);
  }

  Term funnelShift() const {
    const Term count = arithmetic("rem", operands_[2], number(type_.bits));
    // The other side moves in two steps, so that no shift is by the whole width.
    const Term rest = arithmetic("sub", number(type_.bits - 1), count);
    const bool left = op_ == "fshl";
    const std::string_view away = left ? "shr" : "shl";
    const Term kept = arithmetic(left ? "shl" : "shr", operands_[left ? 0 : 1], count);
    return arithmetic("or", kept,
                      arithmetic(away, arithmetic(away, operands_[left ? 1 : 0], number(1)), rest));
  }

  Term unaryOnInteger() const {
    const Term x = operands_[0];
    if (op_ == "trunc" || op_ == "zext" || op_ == "uitofp" || op_ == "ptrtoint" ||
        op_ == "inttoptr") {
      return x;
    }
    if (op_ == "sext" || op_ == "sitofp") {
      return operand(0, true);
    }
    if (op_ == "abs") {
      return terms_.choose(arithmetic("shr", x, number(type_.bits - 1)),
                           arithmetic("sub", number(0), x), x);
    }
    return type_.bits <= kWord.bits ? countBits(terms_.wrap(x, kWord)) : nullptr;
  }

  Term countBits(Term word) const {
    const auto call = [&](const char *name, Term argument) {
      return terms_.wrap(terms_.callBuiltIn(name, {argument}), kWord);
    };
    const Term unused = terms_.constant(kWord, kWord.bits - type_.bits);
    const Term isZero = relation("eq", word, terms_.constant(kWord, 0));
    const Term width = terms_.constant(kWord, type_.bits);
    const Term nonZero = arithmetic("or", word, isZero);
    if (op_ == "ctlz") {
      return terms_.choose(isZero, width, arithmetic("sub", call("clzl", nonZero), unused));
    }
    if (op_ == "cttz") {
      return terms_.choose(isZero, width, call("ctzl", nonZero));
    }
    if (op_ == "bswap") {
      return arithmetic("shr", call("bswap64", word), unused);
    }
    return op_ == "ctpop" ? call("popcountl", word) : nullptr;
  }

  /// The overflow and saturating ops, worked out in 128 bits.
  Computed checked() const {
    if (type_.bits > kWord.bits) {
      throw Unsupported(std::string(op_) + " on more than 64 bits");
    }
    const bool isSigned = op_.front() == 's';
    const auto widen = [&](Term x) {
      return terms_.wrap(isSigned ? terms_.withSign(x, type_) : x, kDoubleWord);
    };
    const Term exact = arithmetic(op_.substr(1, 3), widen(operands_[0]), widen(operands_[1]));
    const Term wrapped = terms_.wrap(exact, type_);
    const Term overflow = relation("ne", widen(wrapped), exact);
    if (op_.ends_with(".overflow")) {
      return {wrapped, overflow};
    }
    const Term negative =
        terms_.wrap(arithmetic("shr", exact, terms_.constant(kWord, kDoubleWord.bits - 1)), kBit);
    const Term greatest = arithmetic("shr", terms_.ones(type_), number(isSigned ? 1 : 0));
    return {terms_.choose(overflow, terms_.wrap(arithmetic("add", greatest, negative), type_),
                          wrapped)};
  }

  Term onFloats() const {
    static const std::map<std::string_view, std::string> builtIns = {
        {"frem", "fmod"},         {"fabs", "fabs"},           {"sqrt", "sqrt"},
        {"fma", "fma"},           {"floor", "floor"},         {"ceil", "ceil"},
        {"roundtozero", "trunc"}, {"round", "round"},         {"roundeven", "rint"},
        {"rint", "rint"},         {"nearbyint", "nearbyint"}, {"copysign", "copysign"},
        {"minnum", "fmin"},       {"maxnum", "fmax"},         {"ldexp", "ldexp"}};
    if (const auto found = builtIns.find(op_); found != builtIns.end()) {
      return terms_.callBuiltIn(found->second + (type_.bits == 32 ? "f" : ""), operands_);
    }
    if (op_ == "fcmp") {
      return compareFloats();
    }
    if (op_ == "fneg") {
      return gcc_jit_context_new_unary_op(terms_.context, nullptr, GCC_JIT_UNARY_OP_MINUS,
                                          terms_.typeOf(type_), operands_[0]);
    }
    if (op_ == "fptosi" || op_ == "fptoui" || op_ == "fpext" || op_ == "fptrunc") {
      return terms_.cast(operands_[0], terms_.typeOf(result_, op_ == "fptosi"));
    }
    return operands_.size() == 2 ? arithmetic(op_.substr(1), operands_[0], operands_[1]) : nullptr;
  }

  Term compareFloats() const {
    const Term x = operands_[0];
    const Term y = operands_[1];
    if (variant_ == "true" || variant_ == "false") {
      return terms_.constant(kBit, variant_ == "true" ? 1 : 0);
    }
    const Term unordered = arithmetic("or", relation("ne", x, x), relation("ne", y, y));
    if (variant_ == "ord" || variant_ == "uno") {
      return arithmetic("xor", unordered, terms_.constant(kBit, variant_ == "ord" ? 1 : 0));
    }
    const Term ordered = variant_.ends_with("ne")
                             ? arithmetic("or", relation("lt", x, y), relation("gt", x, y))
                             : relation(variant_.substr(1), x, y);
    return variant_.front() == 'u' ? arithmetic("or", ordered, unordered) : ordered;
  }

  const Terms &terms_;
  std::string_view op_;
  std::string_view variant_;
  lockstep_type result_;
  /// Of the first operand.
  lockstep_type type_;
  const std::vector<Term> &operands_;
};

} // namespace

Computed compute(const Terms &terms, const lockstep_value &instruction,
                 const std::vector<Term> &operands) {
  const std::string_view op = instruction.op;
  const bool hasEffect = instruction.type.kind == LOCKSTEP_VOID || *instruction.ordering != '\0';
  if (operands.empty() || hasEffect || op == "bind" || op == "exitcall") {
    throw Unsupported(std::string(op));
  }
  return Computation(terms, instruction, operands).compute();
}

} // namespace gccjit_plugin
