#include "oracle/formats/harness/self_check.h"

#include "backend/ir/bits.h"
#include "backend/ir/body.h"
#include "oracle/case/entries.h"
#include "oracle/case/field.h"
#include "oracle/case/layout.h"
#include "oracle/case/library_stubs.h"
#include "oracle/case/target_images.h"
#include "oracle/reference/host/host.h"

#include <lockstep/builder.h>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

namespace lockstep::oracle {
namespace {

constexpr uint32_t kWordSize = sizeof(uint64_t);
/// A longer stretch of exact bytes is compared in a loop.
constexpr uint32_t kLongestUnrolled = 128;

GlobalId addData(Module &module, const Target &target, std::string_view purpose, Bytes bytes,
                 std::vector<Relocation> pointers = {}) {
  const Type element = bytes.size() % kWordSize == 0 && !target.isBigEndian() ? kI64 : kI8;
  // Numbered here, since `freshName` would try every number before, for each of thousands of calls.
  const std::string name = fmt::format("{}{}.{}", kHarnessPrefix, purpose, module.globalCount());
  return module.addGlobal({.name = freshName(module, name),
                           .bytes = std::move(bytes),
                           .relocations = std::move(pointers),
                           .alignment = kWordSize,
                           .element = element});
}

/// The number that a target loads from bytes which the host reads as `bits`, and the reverse.
Bits asLoadedOn(const Target &target, Type type, Bits bits) {
  const unsigned unused = kMaxIntegerBits - type.storeSize() * kBitsPerByte;
  return target.isBigEndian() ? std::byteswap(bits) >> unused : bits;
}

/// The log that the exit handler keeps: the size of what follows, and then for each exit its
/// number and its snapshot.
Pattern exitLog(const std::vector<Exit<Pattern>> &exits, const Target &target) {
  Pattern log = blankPattern(kWordSize);
  const auto word = [&](uint64_t value) {
    return Field{.type = kI64, .bits = asLoadedOn(target, kI64, value), .compared = UINT64_MAX};
  };
  for (const Exit<Pattern> &exit : exits) {
    appendValue(log, std::array{word(exit.number)});
    const auto start = static_cast<uint32_t>(log.bytes.size());
    const auto size = static_cast<uint32_t>(exit.snapshot.bytes.size());
    log.bytes.resize(start + size);
    log.compared.resize(start + size);
    for (Field field : fieldsOf(exit.snapshot, 0, size, kI64)) {
      field.position += start;
      putField(log, field);
    }
    for (const auto &[position, address] : exit.snapshot.narrowPointers) {
      log.narrowPointers.push_back({start + position, address});
    }
  }
  putField(log, word(log.bytes.size() - kWordSize));
  return log;
}

/// An exit that does not fit is only counted, which is enough to tell the log from the right one.
GlobalId defineExitHandler(Module &module, const Target &target, FunctionId handler,
                           size_t logSize) {
  const GlobalId log = addData(module, target, "exits", Bytes(logSize));
  Builder builder(module, handler, BuilderOptions::verbatim());
  const Value word = builder.integer(kI64, kWordSize);
  const Value number = builder.zext(builder.argument(0), kI64);
  const Value start = builder.add(builder.load(kI64, builder.address(log)), word);
  const Value end = builder.add(start, builder.argument(2));
  builder.store(end, builder.address(log));
  const Block record = builder.createBlock("record");
  const Block done = builder.createBlock("done");
  const Value room = builder.constant(kI64, logSize - kWordSize);
  builder.condBr(builder.icmp(Predicate::Ule, end, room), record, done);
  builder.setBlock(record);
  const Value place = builder.ptrAdd(builder.address(log), start);
  builder.store(number, place);
  builder.memCpy(builder.ptrAdd(place, word), builder.argument(1), builder.argument(2));
  builder.br(done);
  builder.setBlock(done);
  builder.ret(number);
  finishHarness(builder);
  return log;
}

/// Emits comparisons in integers of at most 64 bits, which a compiler is least likely to get wrong.
class PatternChecker {
public:
  PatternChecker(Builder &builder, const Target &target)
      : builder_(builder), target_(target), wrong_(builder.createVariable(kI1)) {}

  /// `global` holds the bytes of `pattern` from `begin` to `end`.
  void check(GlobalId global, const Pattern &pattern, uint32_t begin, uint32_t end) {
    for (uint32_t position = begin; position < end;) {
      const auto place = [&] { return at(global, position - begin); };
      const auto compared = std::span(pattern.compared).subspan(position, end - position);
      const auto lengthWhile = [&](auto holds) {
        return static_cast<uint32_t>(std::ranges::find_if_not(compared, holds) - compared.begin());
      };
      const uint32_t exact = lengthWhile([](uint8_t mask) { return mask == UINT8_MAX; });
      if (exact > kLongestUnrolled) {
        checkBytes(place(), std::span(pattern.bytes).subspan(position, exact));
        position += exact;
        continue;
      }
      // A byte that is not compared may be poison, which would spread to a wider load.
      const uint32_t known = std::max(lengthWhile([](uint8_t mask) { return mask != 0; }), 1U);
      const Field field = fieldAt(pattern, position, kI64, position + known);
      if (field.anyNan || field.pointer || field.compared != 0) {
        accumulate(differs(field, place()));
      }
      position = field.end();
    }
    for (const auto &[position, address] : pattern.narrowPointers) {
      if (position >= begin && position < end) {
        accumulate(differs({.pointer = address}, at(global, position - begin)));
      }
    }
  }

  Value wrong() { return builder_.get(wrong_); }

private:
  Value at(GlobalId global, uint32_t offset) { return offsetBy(builder_.address(global), offset); }

  Value offsetBy(Value pointer, int64_t offset) {
    return offset == 0 ? pointer : builder_.ptrAdd(pointer, builder_.integer(kI64, offset));
  }

  Value load(Type type, Value place) {
    return builder_.load(type, place, {.alignment = 1, .isVolatile = true});
  }

  Value number(Type type, Bits bits) {
    return builder_.constant(type, asLoadedOn(target_, type, bits));
  }

  void accumulate(Value difference) {
    builder_.set(wrong_, anyChecked_ ? builder_.bitOr(wrong(), difference) : difference);
    anyChecked_ = true;
  }

  Value differs(const Field &field, Value place) {
    if (field.pointer) {
      const Value base = field.pointer->global ? builder_.address(field.pointer->global)
                                               : builder_.address(field.pointer->function);
      const Value right = offsetBy(base, field.pointer->offset);
      return builder_.icmp(Predicate::Ne, load(kPtr, place), right);
    }
    if (field.anyNan) {
      const Value value = load(field.type, place);
      return builder_.fcmp(Predicate::FOrd, value, value);
    }
    Value value = load(field.type, place);
    if (field.compared != ir::lowMask(field.type.bits())) {
      value = builder_.bitAnd(value, number(field.type, field.compared));
    }
    return builder_.icmp(Predicate::Ne, value, number(field.type, field.bits));
  }

  void checkBytes(Value place, std::span<const uint8_t> bytes) {
    const GlobalId right =
        addData(builder_.module(), target_, "right", Bytes(bytes.begin(), bytes.end()));
    const Variable index = builder_.createVariable(kI64);
    const Block loop = builder_.createBlock();
    const Block done = builder_.createBlock();
    anyChecked_ = true;
    builder_.br(loop);
    builder_.setBlock(loop);
    const Value got = load(kI8, builder_.ptrAdd(place, builder_.get(index)));
    const Value wanted = load(kI8, builder_.ptrAdd(builder_.address(right), builder_.get(index)));
    accumulate(builder_.icmp(Predicate::Ne, got, wanted));
    const Value next = builder_.add(builder_.get(index), builder_.integer(kI64, 1));
    builder_.set(index, next);
    const Value size = builder_.constant(kI64, bytes.size());
    builder_.condBr(builder_.icmp(Predicate::Ult, next, size), loop, done);
    builder_.setBlock(done);
  }

  Builder &builder_;
  const Target &target_;
  Variable wrong_;
  bool anyChecked_ = false;
};

class MainWriter {
public:
  MainWriter(const Case &subject, Harness &harness, const Target &target, GlobalId exitLog)
      : subject_(subject), harness_(harness), target_(target),
        layout_(memoryLayout(subject.module)), exitLog_(exitLog),
        builder_(harness.module, harness.module.addFunction("main", {.results = {kI32}}),
                 BuilderOptions::verbatim()),
        checker_(builder_, target) {}

  void write() {
    if (subject_.calls.size() > 1) {
      saveGlobals();
    }
    bool first = true;
    for (const Call &call : subject_.calls) {
      if (call.race != 0) {
        continue;
      }
      if (!std::exchange(first, false)) {
        resetGlobals();
      }
      const GlobalId out = harness_.entries.empty() ? callDirectly(call) : makeCall(call);
      if (call.stated) {
        check(call, out);
      }
    }
    builder_.ret(builder_.zext(checker_.wrong(), kI32));
    finishHarness(builder_);
  }

private:
  GlobalId makeCall(const Call &call) {
    Module &module = harness_.module;
    Input input;
    writeInput(call, input);
    reorderInput(input.bytes, call, target_);
    const GlobalId in =
        addData(module, target_, "in", std::move(input.bytes), std::move(input.pointers));
    const uint32_t size =
        std::max(imageSize(resultTypes(subject_.module, call.function)), kWordSize);
    const GlobalId out = addData(module, target_, "out", Bytes(size));
    const FunctionId entry = harness_.entries[call.function.index];
    const GlobalId hidden =
        addData(module, target_, "call", Bytes(kWordSize), {{0, {.function = entry}}});
    const Value callee = builder_.load(kPtr, builder_.address(hidden), {.isVolatile = true});
    builder_.call(module.function(entry).signature, callee,
                  {builder_.address(in), builder_.address(out)});
    return out;
  }

  GlobalId callDirectly(const Call &call) {
    const Signature &signature = subject_.module.signature(call.function);
    std::vector<Value> arguments;
    for (const Datum &argument : call.arguments) {
      if (argument.function) {
        arguments.push_back(builder_.address(argument.function));
        continue;
      }
      const Type type = signature.params[arguments.size()].type;
      const Value number = builder_.constant(argument.base ? kI64 : type, argument.lanes.front());
      const Value base = argument.base ? builder_.address(argument.base) : Value();
      const Value pointer =
          base && argument.lanes.front() != 0 ? builder_.ptrAdd(base, number) : base;
      arguments.push_back(pointer ? pointer : number);
    }
    const Value result = builder_.call(call.function, arguments);
    if (signature.results.empty()) {
      return {};
    }
    const GlobalId out = addData(harness_.module, target_, "out", Bytes(kWordSize));
    builder_.store(result, builder_.address(out));
    return out;
  }

  void saveGlobals() {
    for (const GlobalExtent &extent : layout_) {
      initial_.push_back(addData(harness_.module, target_, "initial", Bytes(extent.size)));
      builder_.memCpy(builder_.address(initial_.back()), builder_.address(extent.global),
                      builder_.integer(kI64, extent.size));
    }
  }

  void resetGlobals() {
    for (size_t index = 0; index < layout_.size(); ++index) {
      builder_.memCpy(builder_.address(layout_[index].global), builder_.address(initial_[index]),
                      builder_.integer(kI64, layout_[index].size));
    }
    if (exitLog_) {
      builder_.store(builder_.integer(kI64, 0), builder_.address(exitLog_));
    }
  }

  void check(const Call &call, GlobalId out) {
    const Expectation &stated = *call.stated;
    if (stated.results) {
      Pattern results = *stated.results;
      const std::vector<Type> types = resultTypes(subject_.module, call.function);
      reorderValues(results.bytes, types, target_);
      reorderValues(results.compared, types, target_);
      checker_.check(out, results, 0, static_cast<uint32_t>(results.bytes.size()));
    }
    if (stated.memory) {
      for (const GlobalExtent &extent : layout_) {
        checker_.check(extent.global, *stated.memory, extent.position,
                       extent.position + extent.size);
      }
    }
    if (stated.exits && exitLog_) {
      const Pattern log = exitLog(*stated.exits, target_);
      checker_.check(exitLog_, log, 0, static_cast<uint32_t>(log.bytes.size()));
    }
  }

  const Case &subject_;
  Harness &harness_;
  const Target &target_;
  std::vector<GlobalExtent> layout_;
  GlobalId exitLog_;
  /// A copy of each global of the layout, if there is a second call.
  std::vector<GlobalId> initial_;
  Builder builder_;
  PatternChecker checker_;
};

size_t largestExitLog(const Case &subject, const Target &target) {
  size_t size = kWordSize;
  for (const Call &call : subject.calls) {
    if (call.stated && call.stated->exits) {
      size = std::max(size, exitLog(*call.stated->exits, target).bytes.size());
    }
  }
  return size;
}

} // namespace

void addCheckingMain(const Case &subject, Harness &harness, const Target &target) {
  Module &module = harness.module;
  if (const FunctionId function = module.findFunction("main")) {
    module.function(function).name = freshName(module, "main.original");
  } else if (const GlobalId global = module.findGlobal("main")) {
    module.global(global).name = freshName(module, "main.original");
  }
  GlobalId log;
  if (const FunctionId handler = module.findFunction(kExitHandler);
      handler && !module.isDefined(handler)) {
    log = defineExitHandler(module, target, handler, largestExitLog(subject, target));
  }
  MainWriter(subject, harness, target, log).write();
}

Module makeSelfChecking(const Case &subject) {
  Harness harness = addEntries(subject);
  addCheckingMain(subject, harness, allTargets().front());
  return std::move(harness.module);
}

std::optional<Module> makeDirectlyChecking(const Case &subject) {
  const auto isPlain = [](const Param &param) {
    const unsigned bits = param.type.bits();
    return param.type.isScalar() && std::has_single_bit(bits) && bits <= kI64.bits();
  };
  for (const Call &call : subject.calls) {
    const Signature &signature = subject.module.signature(call.function);
    if (signature.results.size() > 1 || !std::ranges::all_of(signature.results, isPlain) ||
        !std::ranges::all_of(signature.params, isPlain)) {
      return std::nullopt;
    }
  }
  Harness harness{subject.module};
  addCheckingMain(subject, harness, allTargets().front());
  return std::move(harness.module);
}

std::optional<std::string> rightOutput(const Case &subject) {
  bool callsHost = false;
  for (const FunctionId id : ir::functionsOf(subject.module)) {
    const std::string &name = subject.module.function(id).name;
    callsHost |= !subject.module.isDefined(id) && name != kExitHandler &&
                 (findHostFunction(name) != nullptr || isLibraryName(name));
  }
  std::string output;
  for (const Call &call : subject.calls) {
    if (!callsHost || !call.stated || !call.stated->output) {
      return std::nullopt;
    }
    output += *call.stated->output;
  }
  return output;
}

} // namespace lockstep::oracle
