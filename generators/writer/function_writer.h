#pragma once

#include "backend/ir/body.h"
#include "generators/values/domain.h"
#include "generators/writer/case_writer.h"
#include "oracle/reference/values/value.h"

#include <lockstep/builder.h>

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/SmallVector.h>

#include <array>
#include <bitset>
#include <cstdint>
#include <span>
#include <vector>

namespace lockstep::generators {

inline constexpr unsigned kAnchorCount = 4;
using AnchorSet = std::bitset<kAnchorCount>;

/// A computation that may yet be written.
struct Instruction {
  Op op{};
  llvm::SmallVector<Value, 3> operands;
  Details details;
  /// The result type, where the operands do not imply it.
  Type type;
};

/// What `FunctionWriter::tryEmit` puts up with.
struct Tolerance {
  /// The anchors on which the result is undefined are given up, if this many remain.
  unsigned anchorsKept = kAnchorCount;
  /// A result that is the same on all anchors though its operands are not hides what came before.
  bool collapse = false;
  /// A result that is poison or unspecified. Whatever is made of it has to pass `require`.
  bool poison = false;
};

/// Writes one function through the verbatim builder, and knows the values as it goes.
///
/// An anchor is one input to the function. Every value has a sample for each anchor, and an
/// instruction is evaluated on the samples before it is written, so it needs a guard only if it
/// would be undefined without. Arguments are added as they are wanted, with samples to suit.
///
/// A value is certain if its samples are what it will be. What is made directly through `builder()`
/// is not: loads, call results and the phis of loops have guesses for samples.
class FunctionWriter {
public:
  /// A subject, which starts without parameters.
  explicit FunctionWriter(CaseWriter &owner);
  /// A function that only others call. Its arguments are not certain, and it gets no more.
  FunctionWriter(CaseWriter &owner, FunctionId helper);

  CaseWriter &owner() { return owner_; }
  Random &random() { return owner_.random(); }
  Builder &builder() { return builder_; }
  const ir::Body &body() const { return body_; }
  Type typeOf(Value value) const { return body_.type(value); }

  FunctionId id() const { return function_; }
  bool isSubject() const { return isSubject_; }
  std::span<const Value> arguments() const { return arguments_; }
  /// Only for a subject.
  Value addArgument(Param param, Domain domain = {});

  /// Gives no value, and writes nothing, if the instruction is ill-typed, avoided by the profile,
  /// or has no single right result on some anchor.
  Value tryEmit(const Instruction &instruction, Tolerance tolerance = {});
  /// Writes it whatever comes of it. A result that may be undefined has to pass `require`.
  Value emit(const Instruction &instruction);
  Value emit(Op op, Value x, Value y) { return emit({op, {x, y}}); }
  Value cast(Op op, Value x, Type to) { return emit({op, {x}, {}, to}); }
  Value compare(Predicate predicate, Value x, Value y);
  /// Gives up the anchors on which `value` has no single right result, unless too few would remain.
  bool require(Value value, unsigned anchorsKept);

  /// Takes back the anchors that were given up, and returns whether there were any. The caller sees
  /// to it that what is undefined on them does no harm.
  bool reviveAnchors();

  /// A place to come back to, within one block.
  struct Checkpoint {
    Value last;
    AnchorSet live;
  };
  Checkpoint checkpoint() const { return {body_.last(builder_.currentBlock()), live_}; }
  /// Takes back the instructions written since. Arguments stay.
  void rollBack(const Checkpoint &checkpoint);

  const oracle::Known &sample(Value value, unsigned anchor) { return fact(value).samples[anchor]; }
  /// The bits of one of its samples.
  std::vector<Bits> anySample(Value value);
  bool isCertain(Value value) { return fact(value).certain; }
  /// Whether it is certain, and each lane of each sample passes the test.
  bool always(Value value, llvm::function_ref<bool(Bits)> test);
  /// The anchors that come here and find a scalar equal to `bits`.
  AnchorSet where(Value value, Bits bits);
  bool isUsed(Value value);
  void markUsed(Value value) { fact(value).used = true; }

  /// Says that `value` is `source`, as a load is what was stored.
  void equate(Value value, Value source);
  /// Says that it is so on some anchors. Start with `equate`.
  void equate(Value value, Value source, AnchorSet anchors);
  void doubt(Value value) { fact(value).certain = false; }
  /// `Builder::addIncoming`, which also counts as a use.
  void addIncoming(Value phi, Value x, Block from);

  /// The anchors that come to the current block, and so must find its instructions defined.
  AnchorSet active() const { return (active_ & live_).any() ? active_ & live_ : live_; }
  void setActive(AnchorSet anchors) { active_ = anchors; }

  /// How many calls a subject is to get.
  void wantRows(uint32_t count) { rows_ = count; }
  /// Says that some calls of a subject may never end, or be undefined. Those are left out, even
  /// anchors.
  void doubtEnd() { mayNotEnd_ = true; }
  /// Sets the results of a subject, before its first `ret`.
  void declareResults(std::vector<Param> results);
  /// Call it last, when every block has ended.
  void finish();

private:
  struct Fact {
    std::array<oracle::Known, kAnchorCount> samples;
    bool known = false;
    bool certain = false;
    bool used = false;
  };
  struct Evaluation {
    Fact first;
    Fact second;
    AnchorSet undefined;
  };

  Fact &fact(Value value);
  void invent(Fact &fact, Type type, const Domain &domain);
  void evaluate(const Instruction &instruction, ir::ResultTypes types, Evaluation &evaluation);
  Value commit(const Instruction &instruction, Evaluation &evaluation);
  bool varies(const Fact &fact) const;
  bool collapses(const Instruction &instruction, const Fact &result);
  bool giveUp(AnchorSet anchors, unsigned anchorsKept);
  std::vector<oracle::Call> anchorCalls();

  CaseWriter &owner_;
  FunctionId function_;
  bool isSubject_;
  Builder builder_;
  ir::Body &body_;
  Signature signature_;
  std::vector<Value> arguments_;
  std::vector<Domain> domains_;
  uint32_t rows_ = RowRequest::kDefaultCount;
  bool mayNotEnd_ = false;
  std::vector<Fact> facts_;
  /// The values below this index have been searched for uses.
  uint32_t searched_ = 0;
  AnchorSet live_ = AnchorSet().set();
  AnchorSet active_ = AnchorSet().set();
};

} // namespace lockstep::generators
