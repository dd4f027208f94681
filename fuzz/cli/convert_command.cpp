#include "backend/ir/try.h"
#include "fuzz/campaign/exit_status.h"
#include "fuzz/cli/campaign_options.h"
#include "fuzz/cli/emit.h"
#include "fuzz/store/files.h"
#include "generators/front_ends.h"
#include "oracle/formats/load_case.h"

#include <iostream>

namespace lockstep::fuzz {
namespace {

constexpr Option kCompilerOption{kEngineOption.flags, kEngineOption.valueName,
                                 "Whose code asm shows; by default native"};

Result<int> convert(const Invocation &invocation) {
  const Emitter emit = LOCKSTEP_TRY(readEmitter(invocation));
  const std::string path = *invocation.value(kCaseOption);
  const Result<oracle::Case> subject = oracle::loadCase(path, generators::kFrontEnds);
  if (!subject) {
    return fail(describeAt(path, subject.error()));
  }
  std::cout << LOCKSTEP_TRY(emit(*subject, invocation));
  return kExitClean;
}

} // namespace

Command convertCommand() {
  return {"convert",
          "Print a case in another format, or as machine code",
          "lockstep convert gcd.ll --emit asm",
          {kCaseOption, kEmitOption, kCompilerOption},
          convert};
}

} // namespace lockstep::fuzz
