#include "backend/ir/text/parse_body.h"

#include "backend/ir/branch_weights.h"
#include "backend/ir/text/local_scope.h"
#include "backend/ir/text/syntax.h"
#include "backend/ir/try.h"
#include "backend/ir/typing.h"
#include "backend/ir/verifier.h"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

namespace lockstep::ir {
namespace {

/// Takes the name of one of `choices` if it is next.
template <typename T> T acceptNamed(Lexer &lexer, std::span<const T> choices) {
  for (const T choice : choices) {
    if (lexer.accept(nameOf(choice))) {
      return choice;
    }
  }
  return {};
}

class BodyParser {
public:
  BodyParser(Lexer &lexer, Module &module, FunctionId function, const SymbolTable &symbols)
      : lexer_(lexer), module_(module), function_(function), body_(module.body(function)),
        symbols_(symbols), scope_(body_) {}

  Result<void> parse(std::span<const Token> parameterNames) {
    for (uint32_t index = 0; index < parameterNames.size(); ++index) {
      const Type type = module_.signature(function_).params[index].type;
      LOCKSTEP_TRY(scope_.defineValue(parameterNames[index], body_.argument(index, type)));
    }
    if (!atLabel()) {
      block_ = LOCKSTEP_TRY(scope_.defineBlock({}));
    }
    while (!lexer_.at("}")) {
      LOCKSTEP_TRY(atLabel() ? parseLabel() : parseInstruction());
    }
    LOCKSTEP_TRY(checkBlockEnded());
    return scope_.finish();
  }

private:
  bool atLabel() const {
    if (lexer_.peek().kind != Token::Kind::Word && lexer_.peek().kind != Token::Kind::String) {
      return false;
    }
    Lexer ahead = lexer_;
    ahead.take();
    return ahead.at(":");
  }

  Result<void> checkBlockEnded() const {
    if (block_ && !body_.terminator(block_)) {
      return lexer_.expected("a branch or a return to end the block");
    }
    return {};
  }

  Result<void> parseLabel() {
    LOCKSTEP_TRY(checkBlockEnded());
    block_ = LOCKSTEP_TRY(scope_.defineBlock(lexer_.take()));
    return lexer_.expect(":");
  }

  Result<void> parseInstruction() {
    const std::vector<Token> results = LOCKSTEP_TRY(parseResultNames());
    const Token name = LOCKSTEP_TRY(expectToken(lexer_, Token::Kind::Word, "an instruction"));
    const std::optional<Op> op = findOp(name.text);
    if (!op) {
      return failAt(name, fmt::format("there is no op '{}'", name.text));
    }
    draft_ = {.op = *op};
    operands_.clear();
    targets_.clear();
    parseModifiers();
    LOCKSTEP_TRY(parseRest(name));
    draft_.operands = operands_;
    draft_.targets = targets_;

    // These ask what their operand is, which may be defined further on. The verifier checks them.
    const bool deferred = shapeOf(*op) == Shape::PointerEffect;
    const Result<ResultTypes> types =
        deferred ? ResultTypes{} : checkTypes(module_, function_, draft_);
    if (!types) {
      return failAt(name, types.error().message);
    }
    const Value value = body_.create(*op, *types, operands_, draft_.details, targets_);
    body_.append(block_, value);
    body_.setLine(value, name.line);
    return defineResults(name, results, value);
  }

  Result<std::vector<Token>> parseResultNames() {
    std::vector<Token> names;
    if (lexer_.peek().kind == Token::Kind::Local) {
      do {
        names.push_back(LOCKSTEP_TRY(expectToken(lexer_, Token::Kind::Local, "a result's name")));
      } while (lexer_.accept(","));
      LOCKSTEP_TRY(lexer_.expect("="));
    }
    return names;
  }

  Result<void> defineResults(const Token &op, std::span<const Token> names, Value value) {
    const size_t count = (body_.type(value).isVoid() ? 0 : 1) + (body_.second(value) ? 1 : 0);
    if (!names.empty() && names.size() != count) {
      return failAt(op,
                    fmt::format("this {} has {} results, not {}", op.text, count, names.size()));
    }
    for (const Token &name : names) {
      LOCKSTEP_TRY(scope_.defineValue(name, value));
      ++value.index;
    }
    return {};
  }

  void parseModifiers() {
    Details &details = draft_.details;
    const auto isNext = [&](Flags flag) { return lexer_.at(nameOfFlag(flag)); };
    for (auto flag = std::ranges::find_if(singleFlags(), isNext); flag != singleFlags().end();
         flag = std::ranges::find_if(singleFlags(), isNext)) {
      details.flags |= *flag;
      lexer_.take();
    }
    if (draft_.op == Op::ICmp || draft_.op == Op::FCmp) {
      details.predicate =
          acceptNamed(lexer_, draft_.op == Op::ICmp ? integerPredicates() : floatPredicates());
    } else if (draft_.op == Op::AtomicRmw) {
      details.rmw = acceptNamed(lexer_, rmwOps());
    } else if (draft_.op == Op::Call) {
      details.tail = acceptWord<TailKind>(lexer_, kTailWords);
    }
  }

  Result<void> parseRest(const Token &name) {
    const Shape shape = shapeOf(draft_.op);
    switch (shape) {
    case Shape::Phi:
      return parsePhi();
    case Shape::Switch:
      return parseSwitch();
    case Shape::Call:
      return parseCall();
    case Shape::Slot:
      draft_.details.immediate = LOCKSTEP_TRY(parseCount(lexer_));
      break;
    case Shape::PtrAdd:
      draft_.details.immediate = 1;
      break;
    default:
      break;
    }
    if (hasLeadingType(shape)) {
      draft_.type = LOCKSTEP_TRY(parseType(lexer_));
    }
    const bool bareReturn =
        shape == Shape::Ret &&
        (lexer_.accept("void") || lexer_.peek().line != name.line || lexer_.at("}"));
    const bool startsWithItem =
        shape == Shape::Br || (operandCount(shape) != 0 && !hasLeadingType(shape) && !bareReturn);
    if (startsWithItem) {
      LOCKSTEP_TRY(parseItem());
    }
    LOCKSTEP_TRY(parseSuffixes());
    while (lexer_.accept(",")) {
      LOCKSTEP_TRY(parseItem());
      LOCKSTEP_TRY(parseSuffixes());
    }
    if (takesAlignment(shape) && draft_.details.alignment == 0) {
      draft_.details.alignment = impliedAlignment();
    }
    return {};
  }

  /// An operand, a label, the alignment or the immediate.
  Result<void> parseItem() {
    if (lexer_.at("label")) {
      return parseTarget();
    }
    if (lexer_.accept("align")) {
      draft_.details.alignment = LOCKSTEP_TRY(parseAlignment(lexer_));
    } else if (draft_.op == Op::CondBr && lexer_.accept("weights")) {
      const uint32_t ifTrue = LOCKSTEP_TRY(parseCount(lexer_));
      LOCKSTEP_TRY(lexer_.expect(","));
      draft_.details.immediate = packWeights(ifTrue, LOCKSTEP_TRY(parseCount(lexer_)));
    } else if (lexer_.accept(immediateWord(shapeOf(draft_.op)))) {
      draft_.details.immediate = LOCKSTEP_TRY(parseCount(lexer_));
    } else {
      return parseOperand();
    }
    return {};
  }

  /// The type after `to`, and the orderings.
  Result<void> parseSuffixes() {
    const Shape shape = shapeOf(draft_.op);
    const bool converts =
        shape == Shape::StoreTrunc || (statesType(shape) && !hasLeadingType(shape));
    Type &converted = shape == Shape::StoreTrunc ? draft_.details.memoryType : draft_.type;
    if (converts && converted.isVoid() && operands_.size() == operandCount(shape)) {
      LOCKSTEP_TRY(lexer_.expect("to"));
      converted = LOCKSTEP_TRY(parseType(lexer_));
    }
    if (!orderingsFor(draft_.op).empty() && draft_.details.ordering == Ordering::None) {
      static constexpr std::array kOrderings{Ordering::Unordered, Ordering::Monotonic,
                                             Ordering::Acquire,   Ordering::Release,
                                             Ordering::AcqRel,    Ordering::SeqCst};
      draft_.details.ordering = acceptNamed<Ordering>(lexer_, kOrderings);
      if (shape == Shape::CmpXchg) {
        draft_.details.failureOrdering = acceptNamed<Ordering>(lexer_, kOrderings);
      }
    }
    return {};
  }

  uint16_t impliedAlignment() const {
    const auto typeOf = [&](size_t index) {
      return index < operands_.size() ? body_.type(operands_[index]) : kVoid;
    };
    const Type stated = draft_.op == Op::StoreTrunc ? draft_.details.memoryType : draft_.type;
    return defaultAlignment(shapeOf(draft_.op), stated, typeOf(0), typeOf(1));
  }

  Result<void> parseTarget() {
    LOCKSTEP_TRY(lexer_.expect("label"));
    targets_.push_back(LOCKSTEP_TRY(parseBlockName()));
    return {};
  }

  Result<Block> parseBlockName() {
    return scope_.useBlock(
        LOCKSTEP_TRY(expectToken(lexer_, Token::Kind::Local, "a block's %name")));
  }

  /// Without a type of its own, it has that of the operand before it.
  Result<void> parseOperand() {
    const bool typed = operands_.empty() || atType(lexer_);
    return parseValue(typed ? LOCKSTEP_TRY(parseType(lexer_)) : body_.type(operands_.back()));
  }

  Result<void> parseValue(Type type) {
    Value value;
    if (lexer_.peek().kind == Token::Kind::Local) {
      value = LOCKSTEP_TRY(scope_.useValue(lexer_.take(), type));
    } else if (lexer_.accept("poison")) {
      value = body_.leaf(Op::Poison, type);
    } else if (lexer_.accept("undef")) {
      value = body_.leaf(Op::Undef, type);
    } else if (type == kPtr && lexer_.peek().kind == Token::Kind::Symbol) {
      const Address address = LOCKSTEP_TRY(findSymbol(symbols_, lexer_.take()));
      value = address.global ? body_.leaf(Op::GlobalAddress, kPtr, address.global.index)
                             : body_.leaf(Op::FunctionAddress, kPtr, address.function.index);
    } else if (type == kPtr && lexer_.accept("blockaddress")) {
      LOCKSTEP_TRY(lexer_.expect("("));
      value = body_.leaf(Op::BlockAddress, kPtr, LOCKSTEP_TRY(parseBlockName()).index);
      LOCKSTEP_TRY(lexer_.expect(")"));
    } else {
      value = body_.constant(type, LOCKSTEP_TRY(parseConstant(lexer_, type)));
    }
    operands_.push_back(value);
    return {};
  }

  Result<void> parsePhi() {
    draft_.type = LOCKSTEP_TRY(parseType(lexer_));
    for (bool more = lexer_.at("["); more; more = lexer_.accept(",")) {
      LOCKSTEP_TRY(lexer_.expect("["));
      LOCKSTEP_TRY(parseValue(draft_.type));
      LOCKSTEP_TRY(lexer_.expect(","));
      targets_.push_back(LOCKSTEP_TRY(parseBlockName()));
      LOCKSTEP_TRY(lexer_.expect("]"));
    }
    return {};
  }

  Result<void> parseSwitch() {
    LOCKSTEP_TRY(parseOperand());
    LOCKSTEP_TRY(lexer_.expect(","));
    LOCKSTEP_TRY(parseTarget());
    for (bool more = lexer_.at("["); more; more = lexer_.accept(",")) {
      LOCKSTEP_TRY(lexer_.expect("["));
      LOCKSTEP_TRY(parseOperand());
      LOCKSTEP_TRY(lexer_.expect(","));
      LOCKSTEP_TRY(parseTarget());
      LOCKSTEP_TRY(lexer_.expect("]"));
    }
    return {};
  }

  Result<void> parseCall() {
    const Token start = lexer_.peek();
    Signature signature{.results = LOCKSTEP_TRY(parseResults(lexer_))};
    LOCKSTEP_TRY(parseValue(kPtr));
    LOCKSTEP_TRY(lexer_.expect("("));
    for (bool more = !lexer_.at(")"); more; more = lexer_.accept(",")) {
      signature.variadic = signature.variadic || lexer_.accept("...");
      if (!signature.variadic) {
        signature.params.push_back(LOCKSTEP_TRY(parseParam(lexer_)));
        LOCKSTEP_TRY(parseValue(signature.params.back().type));
      } else if (!lexer_.at(")")) {
        LOCKSTEP_TRY(parseOperand());
      }
    }
    if (const Result<void> valid = verifySignature(signature); !valid) {
      return failAt(start, valid.error().message);
    }
    draft_.details.immediate = module_.addSignature(signature).index;
    return lexer_.expect(")");
  }

  Lexer &lexer_;
  Module &module_;
  FunctionId function_;
  Body &body_;
  const SymbolTable &symbols_;
  LocalScope scope_;
  Block block_;
  Draft draft_;
  std::vector<Value> operands_;
  std::vector<Block> targets_;
};

} // namespace

Result<void> parseBody(Lexer &lexer, Module &module, FunctionId function,
                       std::span<const Token> parameterNames, const SymbolTable &symbols) {
  return BodyParser(lexer, module, function, symbols).parse(parameterNames);
}

} // namespace lockstep::ir
