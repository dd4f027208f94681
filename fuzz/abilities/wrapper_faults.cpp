#include "fuzz/abilities/wrapper_faults.h"

#include "backend/ir/try.h"
#include "fuzz/abilities/answer_cache.h"
#include "fuzz/abilities/engine_set.h"
#include "oracle/case/case_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <span>

namespace lockstep::fuzz {
namespace {

constexpr std::array kNarrowTypes = {kI1, kI8, kI16, kI32};
constexpr std::array<uint64_t, 2> kWordsWithJunk = {0xa5a5'a5a5'a5a5'a5a4, 0xa5a5'a5a5'a5a5'a5a5};
constexpr std::array<uint64_t, 2> kPlainWords = {0, 1};

constexpr std::string_view kPassingText = R"(; run: @passing_{0}({1:#x})
; run: @passing_{0}({2:#x})
define {0} @take_{0}({0} %x) noinline {{
  ret {0} %x
}}

define i64 @passing_{0}(i64 %word) {{
  %argument = trunc i64 %word to {0}
  %result = call {0} @take_{0}({0} %argument)
  %wide = zext {0} %result to i64
  ret i64 %wide
}}
)";

constexpr std::string_view kReturningText = R"(; run: @returning_{0}({1:#x}, 0)
; run: @returning_{0}({2:#x}, 0)
define {0} @give_{0}(i64 %x, i64 %y) noinline {{
  %sum = add i64 %x, %y
  %result = trunc i64 %sum to {0}
  ret {0} %result
}}

@wide_{0} = global i64 0, align 8

define void @returning_{0}(i64 %x, i64 %y) {{
  %result = call {0} @give_{0}(i64 %x, i64 %y)
  %wide = zext {0} %result to i64
  store i64 %wide, ptr @wide_{0}, align 8
  ret
}}
)";

WrapperFault faultOf(Type type, bool isInResult, std::array<uint64_t, 2> words = kWordsWithJunk) {
  const std::string name = toString(type);
  const std::string_view text = isInResult ? kReturningText : kPassingText;
  return {type,
          isInResult,
          {fmt::format("the wrapper's {} {}", isInResult ? "zext of" : "trunc to", name),
           fmt::format(fmt::runtime(text), name, words[0], words[1])}};
}

/// They are among the failures.
Result<Abilities> findFaults(oracle::Prober &prober, const std::string &engine) {
  using Status = oracle::Probe::Status;
  const auto tryOut = [&](const std::string &text) {
    return prober.probe(oracle::parseCase(text).value(), engine, {});
  };
  const auto isWrong = [](const oracle::Probe &probe) {
    return probe.status == Status::Failed &&
           probe.disagreement.kind == oracle::FindingKind::WrongCode;
  };
  std::string together;
  for (const Type type : kNarrowTypes) {
    together += faultOf(type, false).witness.text + faultOf(type, true).witness.text;
  }
  const oracle::Probe all = tryOut(together);
  if (all.status == Status::Rejected) {
    return fail(all.reason);
  }
  Abilities found;
  for (const Type type : isWrong(all) ? kNarrowTypes : std::span<const Type>()) {
    // Junk in an argument would come back in the result, so the first fault explains the second.
    for (const bool isInResult : {false, true}) {
      const FailedProbe witness = faultOf(type, isInResult).witness;
      if (isWrong(tryOut(witness.text)) &&
          tryOut(faultOf(type, isInResult, kPlainWords).witness.text).status == Status::Passed) {
        found.failures.push_back(witness);
        break;
      }
    }
  }
  return found;
}

} // namespace

Result<std::vector<WrapperFault>> wrapperFaultsOf(const oracle::EngineRegistry &registry,
                                                  const std::string &spec,
                                                  const oracle::WorkerLimits &limits) {
  const std::unique_ptr<oracle::Engine> engine = LOCKSTEP_TRY(createEngine(registry, spec));
  if (describedCompilerOf(*engine) == nullptr) {
    return {};
  }
  AnswerCache cache(registry, engine->outsider().value(), limits, [] { return false; });
  // With no answer nothing is avoided, and the run itself meets what stood in the way.
  const Abilities found =
      cache.answer("wrappers", [&] { return findFaults(cache, spec); }).value_or(Abilities());
  std::vector<WrapperFault> faults;
  for (const Type type : kNarrowTypes) {
    for (const bool isInResult : {false, true}) {
      WrapperFault fault = faultOf(type, isInResult);
      if (std::ranges::count(found.failures, fault.witness.name, &FailedProbe::name) != 0) {
        faults.push_back(std::move(fault));
      }
    }
  }
  return faults;
}

oracle::EngineRegistry avoiding(const oracle::EngineRegistry &registry,
                                const WrapperFaults &faults) {
  // A variant has the name of its engine, but an engine of the run speaks for itself.
  const auto typesFor = [faults](const oracle::EngineSpec &spec) {
    oracle::JunkFreeTypes types;
    for (const auto &[engine, own] : faults) {
      const bool isKin = !faults.contains(spec.text) && engine.starts_with(spec.name);
      for (const WrapperFault &fault :
           engine == spec.text || isKin ? own : std::span<const WrapperFault>()) {
        (fault.isInResult ? types.results : types.arguments).push_back(fault.type);
      }
    }
    return types;
  };
  oracle::EngineRegistry careful;
  for (oracle::EngineKind kind : registry.kinds()) {
    kind.create = [create = kind.create, typesFor](const oracle::EngineSpec &spec) {
      Result<std::unique_ptr<oracle::Engine>> engine = create(spec);
      if (auto *described = engine ? describedCompilerOf(**engine) : nullptr) {
        described->keepFromJunk(typesFor(spec));
      }
      return engine;
    };
    careful.add(std::move(kind));
  }
  return careful;
}

} // namespace lockstep::fuzz
