#include "backend/ir/bits.h"
#include "generators/conform/computation_inputs.h"
#include "generators/conform/families.h"
#include "generators/edit/compact.h"

#include <lockstep/builder.h>

#include <algorithm>
#include <stdexcept>
#include <string>
#include <utility>

namespace lockstep::generators::conform {
namespace {

/// What becomes of the results.
enum class Use : uint8_t { Value, Branch };

/// Writes `@f` for one form. With constants it computes the form once for each, and stores the
/// results; without, it returns them.
class ComputationWriter {
public:
  ComputationWriter(const Form &form, std::string_view sources, Use use)
      : form_(form), sources_(sources), use_(use), inputs_(inputsFor(form, sources)),
        in_(module().addGlobal(inputGlobal())), out_(module().addGlobal(outputGlobal(0))),
        function_(module().addFunction("f", signature())),
        builder_(module(), function_, BuilderOptions::verbatim()) {}

  oracle::Case write() && {
    const std::vector<Value> free = freeOperands();
    std::vector<Value> results;
    for (const Row &constants : inputs_.constants) {
      results = compute(free, constants);
      if (storesResults()) {
        store(std::exchange(results, {}));
      }
    }
    if (use_ == Use::Branch) {
      branchOnLast(results);
    }
    builder_.emit(Op::Ret, results);
    if (const Result<void> built = builder_.finish(); !built) {
      throw std::logic_error("a cell of the sweep is not valid: " + built.error().message);
    }
    addCalls();
    SymbolSet used = usedSymbols(subject_);
    used.functions[function_.index] = true;
    compact(subject_, used);
    return std::move(subject_);
  }

private:
  Module &module() { return subject_.module; }
  bool storesResults() const { return sources_.contains(kConstant); }
  bool loads() const { return sources_.contains(kFromMemory); }

  Signature signature() const {
    Signature signature;
    for (size_t index = 0; index < sources_.size(); ++index) {
      if (sources_[index] == kOpaque || sources_[index] == kFromMemory) {
        signature.params.emplace_back(form_.operands[index]);
      }
    }
    if (loads()) {
      signature.params.insert(signature.params.end(), {kPtr, kPtr});
    }
    for (const Type type : {form_.results.first, form_.results.second}) {
      if (!type.isVoid() && !storesResults()) {
        signature.results.emplace_back(type);
      }
    }
    return signature;
  }

  /// By operand. One from memory is stored through one pointer and loaded through another, which no
  /// compiler knows to be the same.
  std::vector<Value> freeOperands() {
    const auto pointers = static_cast<unsigned>(module().signature(function_).params.size() - 2);
    std::vector<Value> operands(sources_.size());
    unsigned next = 0;
    for (size_t index = 0; index < sources_.size(); ++index) {
      if (sources_[index] == kOpaque) {
        operands[index] = builder_.argument(next++);
      } else if (sources_[index] == kFromMemory) {
        builder_.store(builder_.argument(next++), builder_.argument(pointers));
        operands[index] = builder_.load(form_.operands[index], builder_.argument(pointers + 1));
      } else if (sources_[index] == kSameAsBefore) {
        operands[index] = operands[index - 1];
      }
    }
    return operands;
  }

  std::vector<Value> compute(std::vector<Value> operands, const Row &constants) {
    auto constant = constants.begin();
    for (Value &operand : operands) {
      if (!operand) {
        operand = builder_.constant(constant->type, constant->lanes);
        ++constant;
      }
    }
    if (!form_.mask.empty()) {
      operands.push_back(builder_.constant(Type::vector(kI8, form_.mask.size()), form_.mask));
    }
    const Value first = builder_.emit(form_.op, operands, form_.details, form_.results.first);
    if (form_.results.second.isVoid()) {
      return {first};
    }
    return {first, builder_.results(first).second};
  }

  void store(const std::vector<Value> &results) {
    for (const Value result : results) {
      const uint16_t size = ir::naturalAlignment(builder_.typeOf(result));
      std::vector<uint8_t> &bytes = module().global(out_).bytes;
      const auto offset = static_cast<int64_t>(ir::alignUp(bytes.size(), size));
      bytes.resize(offset + size);
      const Value base = builder_.address(out_);
      builder_.store(result,
                     offset == 0 ? base : builder_.ptrAdd(base, builder_.integer(kI64, offset)));
    }
  }

  /// A volatile store in one arm keeps it a branch.
  void branchOnLast(std::vector<Value> &results) {
    const Block yes = builder_.createBlock();
    const Block no = builder_.createBlock();
    builder_.condBr(results.back(), yes, no);
    builder_.setBlock(yes);
    builder_.store(builder_.integer(kI8, 0), builder_.address(in_), {.isVolatile = true});
    results.back() = builder_.boolean(true);
    builder_.emit(Op::Ret, results);
    builder_.setBlock(no);
    results.back() = builder_.boolean(false);
  }

  void addCalls() {
    if (inputs_.constants.empty()) {
      return;
    }
    for (Row &row : inputs_.calls) {
      if (loads()) {
        row.insert(row.end(), 2, {kPtr, {0}});
      }
      for (oracle::Datum &argument : row) {
        argument.base = argument.type.isPointer() ? in_ : GlobalId{};
      }
      subject_.calls.push_back({function_, std::move(row)});
    }
  }

  const Form &form_;
  std::string_view sources_;
  Use use_;
  ComputationInputs inputs_;
  oracle::Case subject_;
  GlobalId in_;
  GlobalId out_;
  FunctionId function_;
  Builder builder_;
};

/// All opaque; each operand in turn constant, loaded, or the one before again; all constant.
std::vector<std::string> sourcesFor(const Form &form) {
  const size_t count = form.operands.size();
  std::vector<std::string> all = {std::string(count, kOpaque)};
  const auto vary = [&](size_t operand, char source) {
    all.emplace_back(count, kOpaque)[operand] = source;
  };
  const bool hasPointers = form.operands.back().isPointer();
  if (form.details.flags != kNoFlags) {
    if (count > 1 && form.op != Op::ICmp) {
      vary(count - 1, kConstant);
    }
    return all;
  }
  for (size_t operand = count; operand-- > 0;) {
    if (count > 1 && !form.operands[operand].isPointer()) {
      vary(operand, kConstant);
    }
    vary(operand, kFromMemory);
    if (operand > 0 && form.operands[operand] == form.operands[operand - 1]) {
      vary(operand, kSameAsBefore);
    }
  }
  if (!hasPointers) {
    all.emplace_back(count, kConstant);
  }
  return all;
}

} // namespace

void addComputationCells(CellList &cells) {
  for (const Form &form : formsOf(cells.op(), cells.type())) {
    const auto add = [&](const std::string &sources, Use use) {
      cells.add(
          form.label + sources + (use == Use::Branch ? ".branch" : ""),
          [=] { return ComputationWriter(form, sources, use).write(); },
          hasManyCalls(form, sources));
    };
    for (const std::string &sources : sourcesFor(form)) {
      add(sources, Use::Value);
    }
    const ir::Shape shape = ir::shapeOf(form.op);
    const bool setsFlags = shape == ir::Shape::IntCompare || shape == ir::Shape::FloatCompare ||
                           shape == ir::Shape::Overflow;
    if (setsFlags && cells.type().isScalar() && form.details.flags == kNoFlags) {
      add({kOpaque, kFromMemory}, Use::Branch);
    }
  }
}

} // namespace lockstep::generators::conform
