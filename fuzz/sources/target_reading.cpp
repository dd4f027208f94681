#include "fuzz/sources/target_reading.h"

#include "oracle/case/case_file.h"
#include "oracle/case/compare.h"
#include "oracle/case/llvm_source.h"
#include "oracle/formats/moved_case.h"
#include "oracle/judge/check.h"

#include <llvm/IR/Module.h>
#include <llvm/TargetParser/Triple.h>

namespace lockstep::fuzz {
namespace {

bool runLinesHold(const oracle::Case &subject) {
  const auto answers = oracle::answer(subject);
  return answers && llvm::all_of(llvm::enumerate(subject.calls), [&](const auto &each) {
           const oracle::Call &call = each.value();
           return !call.stated || implies(answers->expectations[each.index()], *call.stated);
         });
}

} // namespace

std::optional<oracle::Case> readForTarget(const oracle::Case &subject,
                                          std::span<const oracle::Destination> destinations) {
  if (destinations.empty() || !subject.llvm ||
      !llvm::Triple(subject.llvm->module().getTargetTriple()).str().empty() ||
      runLinesHold(subject)) {
    return std::nullopt;
  }
  for (const oracle::Destination &destination : destinations) {
    Result<oracle::Case> own =
        oracle::parseLlvmCase(oracle::withTargetLines(subject.llvm->text(), destination));
    if (own && runLinesHold(*own)) {
      return *std::move(own);
    }
  }
  return std::nullopt;
}

} // namespace lockstep::fuzz
