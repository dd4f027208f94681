#include "fuzz/guided/inputs.h"
#include "fuzz/targets/libfuzzer.h"

#include <cstdlib>

using namespace lockstep::fuzz;

namespace {

const Comparison &comparison() {
  const char *specs = std::getenv("LOCKSTEP_ENGINES");
  // Never destroyed, as LLVM's own globals may go first.
  static const auto *const made =
      new auto(Comparison::create(lockstep::oracle::EngineRegistry::builtIn(),
                                  specs != nullptr ? specs : "native native:O0 llvm:O0 llvm:O2"));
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
  return copyTo(data, mutateInput(textOf(data, size), seed, maxSize));
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  const Comparison::Judgement judgement = comparison().judge(textOf(data, size));
  if (judgement.status == Comparison::Status::Disagreed) {
    reportAndAbort(judgement.report);
  }
  // What is no case stays out of the corpus.
  return judgement.status == Comparison::Status::NoCase ? -1 : 0;
}
