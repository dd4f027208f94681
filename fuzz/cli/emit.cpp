#include "fuzz/cli/emit.h"

#include "backend/ir/try.h"
#include "fuzz/abilities/engine_set.h"
#include "fuzz/cli/campaign_options.h"
#include "oracle/case/case_file.h"
#include "oracle/formats/c/c_text.h"
#include "oracle/formats/llvm_import.h"
#include "oracle/formats/llvm_text.h"
#include "oracle/machine/assembly.h"

#include <map>

namespace lockstep::fuzz {
namespace {

Result<std::string> emitAssembly(const oracle::Case &subject, const Invocation &invocation) {
  const std::string spec = invocation.value(kEngineOption).value_or("native");
  const auto engine = LOCKSTEP_TRY(createEngine(*invocation.registry, spec));
  return oracle::assemblyOf(subject, *engine);
}

Result<std::string> emitLlvm(const oracle::Case &subject, const Invocation & /*invocation*/) {
  return oracle::formatLlvm(subject);
}

Result<std::string> emitC(const oracle::Case &subject, const Invocation & /*invocation*/) {
  return oracle::formatC(LOCKSTEP_TRY(oracle::importSelfChecking(subject)));
}

Result<std::string> emitLir(const oracle::Case &subject, const Invocation & /*invocation*/) {
  return oracle::formatCase(LOCKSTEP_TRY(oracle::importCase(subject)));
}

} // namespace

Result<Emitter> readEmitter(const Invocation &invocation) {
  static const std::map<std::string, Emitter> emitters = {
      {"lir", emitLir},
      {"ll", emitLlvm},
      {"c", emitC},
      {"asm", emitAssembly},
  };
  const std::string format = invocation.value(kEmitOption).value_or("lir");
  if (!emitters.contains(format)) {
    return badValue(kEmitOption, format, "lir, ll, c or asm");
  }
  return emitters.at(format);
}

} // namespace lockstep::fuzz
