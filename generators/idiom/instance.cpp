#include "generators/idiom/instance.h"

#include "backend/ir/op_table.h"
#include "generators/idiom/leaves.h"
#include "generators/writer/shuffle_masks.h"

#include <llvm/ADT/SmallVector.h>

#include <algorithm>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

namespace lockstep::generators::idiom {
namespace {

using ir::Shape;
using Values = llvm::SmallVector<Value, 3>;

/// Where a node stands: how many widths from the root's, and the type that its neighbours have.
struct Context {
  int level = 0;
  Type hint;

  bool operator==(const Context &) const = default;
};

/// A mask from lanes that were cut another way fills as many bits as `usual` does.
Type extendedMask(Type mask, Type usual) {
  const unsigned bits = mask.isVector() ? usual.totalBits() / mask.lanes() : usual.bits();
  return mask.withElement(Type::integer(bits));
}

/// The same choice for each use of a word, as an idiom needs, but not always.
struct Choice {
  std::string_view word;
  uint32_t index;
};

class Instance {
public:
  Instance(Scribe &scribe, const Pattern &pattern, const Setting &setting)
      : scribe_(scribe), writer_(scribe.writer), random_(scribe.random), pattern_(pattern),
        setting_(setting), leaves_(scribe, setting.inputs, setting.mutation),
        linked_(random_.oneIn(2)) {
    const Node &root = pattern.nodes.back();
    const int top = static_cast<int>(setting.integers.rungs.size()) - 1;
    home_ = std::max(std::min(setting.integers.home, top - root.above), root.below);
  }

  Value writeRoot() {
    const Value root = write(static_cast<uint32_t>(pattern_.nodes.size() - 1), {});
    if (!root || !writer_.require(root, 1)) {
      return {};
    }
    for (const Written &written : written_) {
      const bool exported = random_.percent(scribe_.operands.swarm().extraExports / 2);
      if (exported && written.value != root && !writer_.body().isLeaf(written.value) &&
          writer_.require(written.value, kAnchorCount)) {
        scribe_.observe(written.value);
      }
    }
    return root;
  }

private:
  struct Written {
    uint32_t node;
    Context context;
    Value value;
  };

  bool mutates() { return random_.percent(setting_.mutation); }

  Type rung(const Ladder &ladder, int index) const {
    const int top = static_cast<int>(ladder.rungs.size()) - 1;
    return setting_.shape.withElement(ladder.rungs[std::clamp(index, 0, top)]);
  }
  Type integerAt(int level) const { return rung(setting_.integers, home_ + level); }
  Type floatAt(int level) const { return rung(setting_.floats, setting_.floats.home + level); }

  Value write(uint32_t index, Context context) {
    const Node &node = pattern_.nodes[index];
    if (!node.adaptable || context.hint == integerAt(context.level) ||
        context.hint == floatAt(context.level)) {
      context.hint = {};
    }
    if (node.operands.empty()) {
      return writeLeaf(node, context);
    }
    for (const Written &written : written_) {
      if (written.node == index && written.context == context) {
        return written.value;
      }
    }
    ++depth_;
    Value value = writeOperation(node, context);
    --depth_;
    if (value) {
      value = mutates() && random_.oneIn(4) ? disguise(value) : value;
      written_.push_back({index, context, value});
    }
    return value;
  }

  Value writeLeaf(const Node &leaf, Context context) {
    const Form form = leaf.meanings.front().form;
    const bool isFloat =
        form == Form::Float || form == Form::FloatConstant || form == Form::FloatNumber;
    Type type = isFloat ? floatAt(context.level) : integerAt(context.level);
    if (form == Form::Condition) {
      type = setting_.shape.withElement(kI1);
    } else if (form == Form::Scalar) {
      type = type.element();
    } else if (context.hint.kind() == type.kind()) {
      type = context.hint;
    }
    return type.isValid() ? leaves_.get(leaf, type) : Value{};
  }

  /// Puts something that changes nothing between a value and its user.
  Value disguise(Value value) {
    const Value same = emit({random_.pick({Op::Freeze, Op::Freeze, Op::Copy}), {value}});
    return same ? same : value;
  }

  Meaning choose(const Node &node) {
    uint32_t index = random_.below(node.meanings.size());
    const auto earlier = std::ranges::find(choices_, node.word, &Choice::word);
    if (earlier == choices_.end()) {
      choices_.push_back({node.word, index});
    } else if (linked_ || random_.oneIn(4)) {
      index = earlier->index;
    }
    const Meaning meaning = twisted(node.meanings[index], setting_.twist);
    return mutates() ? nearMiss(random_, meaning) : meaning;
  }

  /// For an operand whose type has nothing to do with its neighbours'.
  std::optional<Type> ownHint(const Meaning &meaning, size_t side) const {
    if (meaning.op == Op::Ldexp) {
      return side == 1 ? setting_.shape.withElement(kI32) : kVoid;
    }
    const bool apart =
        (meaning.op == Op::Select && side == 0) || (meaning.op == Op::InsertElement && side == 1);
    return apart ? std::optional(kVoid) : std::nullopt;
  }

  /// Operands with a type of their own come first, so that the others can take it.
  Values writeOperands(const Node &node, const Meaning &meaning, Context context) {
    context.level += levelStep(meaning);
    Values values(node.operands.size());
    for (const bool adaptable : {false, true}) {
      for (size_t side = 0; side < values.size(); ++side) {
        if (pattern_.nodes[node.operands[side]].adaptable != adaptable) {
          continue;
        }
        const std::optional<Type> own = ownHint(meaning, side);
        values[side] = write(node.operands[side], {context.level, own.value_or(context.hint)});
        if (!values[side]) {
          return {};
        }
        context.hint = own ? context.hint : writer_.typeOf(values[side]);
      }
    }
    return values;
  }

  Value writeOperation(const Node &node, Context context) {
    const Meaning meaning = choose(node);
    const Values operands = writeOperands(node, meaning, context);
    if (operands.empty()) {
      return {};
    }
    const Value x = operands.front();
    const Type type = writer_.typeOf(x);
    const auto cast = [&](Op op, Type to) { return emit({op, {x}, {}, to}); };
    switch (meaning.form) {
    case Form::Not:
      return emit({Op::Xor, {x, scribe_.builder.constant(type, ~Bits{0})}});
    case Form::Negate:
      return emitWithFlags({Op::Sub, {scribe_.builder.constant(type, 0), x}}, kNoFlags);
    case Form::Flag:
      return writer_.body().second(x);
    case Form::ExtendBool:
      return cast(meaning.op, extendedMask(type, integerAt(context.level)));
    case Form::LowBit:
      return cast(Op::Trunc, type.withElement(kI1));
    case Form::AsInteger:
      return cast(Op::Bitcast, type.withElement(Type::integer(type.bits())));
    case Form::AsFloat:
      return cast(Op::Bitcast, type.withElement(Type::floating(type.bits())));
    case Form::Packed:
      return cast(Op::Bitcast, Type::integer(type.totalBits()));
    case Form::Recut:
      return cast(Op::Bitcast, recut(type));
    case Form::Uncut:
      return cast(Op::Bitcast, integerAt(context.level));
    case Form::Plain:
      return writePlain({meaning.op, operands, {.predicate = meaning.predicate}}, node, context);
    default:
      return x;
    }
  }

  Type recut(Type type) {
    if (recutBits_ == 0) {
      recutBits_ = random_.pick({8U, 16U, 32U, 64U});
      recutBits_ = recutBits_ == type.bits() ? (recutBits_ == 8 ? 16 : recutBits_ / 2) : recutBits_;
    }
    return Type::vector(Type::integer(recutBits_), type.totalBits() / recutBits_);
  }

  Value shuffleMask(Type type) {
    if (mask_.size() != type.lanes() || !linked_) {
      mask_ = drawShuffleMask(random_, type.lanes(), type.lanes());
    }
    return scribe_.builder.constant(Type::vector(kI8, type.lanes()), mask_);
  }

  /// Adds what a pattern leaves unsaid.
  Value writePlain(Instruction instruction, const Node &node, Context context) {
    const Type type = writer_.typeOf(instruction.operands.front());
    switch (ir::shapeOf(instruction.op)) {
    case Shape::IntNarrow:
    case Shape::IntWiden:
    case Shape::FloatToInt:
      instruction.type = type.withElement(integerAt(context.level).element());
      break;
    case Shape::FloatNarrow:
    case Shape::FloatWiden:
    case Shape::IntToFloat:
      instruction.type = type.withElement(floatAt(context.level).element());
      break;
    case Shape::Splat:
      instruction.type = setting_.shape.withElement(type);
      break;
    case Shape::ExtractElement:
    case Shape::InsertElement:
      instruction.operands.push_back(scribe_.operands.below(kI32, type.lanes()));
      break;
    case Shape::Shuffle:
      instruction.operands.push_back(shuffleMask(type));
      break;
    default:
      reorder(instruction);
      keepCountInRange(instruction);
    }
    return emitWithFlags(std::move(instruction), node.flags);
  }

  void reorder(Instruction &instruction) {
    Values &operands = instruction.operands;
    Predicate &predicate = instruction.details.predicate;
    if (operands.size() < 2) {
      return;
    }
    const bool harmless =
        predicate != Predicate::None || ir::info(instruction.op).has(ir::kCommutative);
    // A constant on the left is not canonical, and so mostly not matched.
    const bool constantOnRight = writer_.body().isConstant(operands.back());
    if (harmless ? random_.oneIn(constantOnRight ? 16 : 2) : mutates()) {
      std::swap(operands.back(), operands[operands.size() - 2]);
      predicate = predicate == Predicate::None ? predicate : ir::swapped(predicate);
    }
  }

  /// Where a class such as `binary` turns out to be a shift, any operand will not do.
  void keepCountInRange(Instruction &instruction) {
    if (!isShift(instruction.op)) {
      return;
    }
    Value &count = instruction.operands.back();
    const Type type = writer_.typeOf(count);
    const bool inRange = writer_.always(count, [&](Bits bits) { return bits < type.bits(); });
    if (!inRange && writer_.body().isConstant(count)) {
      std::vector<Bits> lanes = writer_.anySample(count);
      std::ranges::for_each(lanes, [&](Bits &lane) { lane %= type.bits(); });
      count = scribe_.operands.constant(type, lanes);
    }
  }

  Value emitWithFlags(Instruction instruction, Flags stated) {
    const Flags allowed = ir::info(instruction.op).allowedFlags;
    if (setting_.twist == Twist::Signedness && (stated == kNsw || stated == kNuw)) {
      stated ^= ir::kWrapFlags;
    }
    if (stated != kNoFlags && !mutates()) {
      instruction.details.flags = stated & allowed;
    } else if (allowed != kNoFlags && random_.percent(scribe_.operands.swarm().flags)) {
      Instruction flagged = instruction;
      flagged.details.flags = drawFlags(random_, instruction.op);
      const Tolerance tolerance{scribe_.operands.swarm().anchorsKept / 2 + 1, true};
      if (const Value value = isConstant(flagged) ? Value{} : writer_.tryEmit(flagged, tolerance)) {
        return value;
      }
    }
    return emit(instruction);
  }

  bool isConstant(const Instruction &instruction) const {
    return std::ranges::all_of(instruction.operands,
                               [&](Value operand) { return writer_.body().isConstant(operand); });
  }

  /// Integer arithmetic on constants is how a pattern states a constant, so it is done here. All
  /// other folding is the engine's.
  bool relatesConstants(const Instruction &instruction, Value result) {
    const bool onIntegers = writer_.typeOf(result).isInteger() &&
                            writer_.typeOf(instruction.operands.front()).isInteger();
    return depth_ > 1 && onIntegers && isConstant(instruction) && !writer_.body().second(result) &&
           writer_.always(result, [](Bits) { return true; });
  }

  /// Poison may pass, as a later select may leave it aside.
  Value emit(const Instruction &instruction) {
    const FunctionWriter::Checkpoint before = writer_.checkpoint();
    const bool mayTrap = ir::info(instruction.op).has(ir::kMayTrap);
    if (mayTrap && !writer_.isCertain(instruction.operands.back())) {
      return {};
    }
    const Value value = writer_.tryEmit(instruction, {1, true, !mayTrap});
    if (!value || !relatesConstants(instruction, value)) {
      return value;
    }
    const Type type = writer_.typeOf(value);
    const std::vector<Bits> lanes = writer_.anySample(value);
    writer_.rollBack(before);
    return scribe_.operands.constant(type, lanes);
  }

  Scribe &scribe_;
  FunctionWriter &writer_;
  Random &random_;
  const Pattern &pattern_;
  const Setting &setting_;
  Leaves leaves_;
  bool linked_;
  int home_ = 0;
  /// 1 while the root's own instruction is written.
  unsigned depth_ = 0;
  unsigned recutBits_ = 0;
  std::vector<Bits> mask_;
  std::vector<Choice> choices_;
  std::vector<Written> written_;
};

} // namespace

Value writeInstance(Scribe &scribe, const Pattern &pattern, const Setting &setting) {
  const FunctionWriter::Checkpoint before = scribe.writer.checkpoint();
  const size_t scope = scribe.openScope();
  const Value root = Instance(scribe, pattern, setting).writeRoot();
  if (!root) {
    scribe.writer.rollBack(before);
    scribe.operands.truncate(scope);
  }
  return root;
}

} // namespace lockstep::generators::idiom
