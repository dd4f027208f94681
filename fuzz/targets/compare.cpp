#include "fuzz/guided/inputs.h"
#include "fuzz/targets/libfuzzer.h"

#include <cstdlib>

// The build makes several targets of this file, each with its own ENGINES and GENERATORS.

using namespace lockstep::fuzz;

namespace {

const Comparison &comparison() {
  const char *specs = std::getenv("LOCKSTEP_ENGINES");
  // Never destroyed, as LLVM's own globals may go first.
  static const auto *const made = new auto(Comparison::create(
      lockstep::oracle::EngineRegistry::builtIn(), specs != nullptr ? specs : ENGINES));
  if (!*made) {
    std::cerr << "LOCKSTEP_ENGINES: " << made->error().message << "\n";
    std::exit(2);
  }
  return **made;
}

} // namespace

extern "C" int LLVMFuzzerInitialize(int *argc, char ***argv) {
  allowLongInputs(argc, argv);
  comparison();
  return 0;
}

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t maxSize,
                                          unsigned seed) {
  return copyTo(data, mutateInput(textOf(data, size), seed, maxSize, GENERATORS));
}

extern "C" size_t LLVMFuzzerCustomCrossOver(const uint8_t *data, size_t size, const uint8_t *donor,
                                            size_t donorSize, uint8_t *out, size_t maxSize,
                                            unsigned seed) {
  return copyTo(out, crossInputs(textOf(data, size), textOf(donor, donorSize), seed, maxSize));
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  const Comparison::Judgement judgement = comparison().judge(textOf(data, size));
  if (judgement.status == Comparison::Status::Disagreed) {
    reportAndAbort(judgement.report);
  }
  // What is no case stays out of the corpus.
  return judgement.status == Comparison::Status::NoCase ? -1 : 0;
}
