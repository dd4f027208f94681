#include "fuzz/guided/inputs.h"
#include "fuzz/targets/libfuzzer.h"

using namespace lockstep::fuzz;

extern "C" int LLVMFuzzerInitialize(int *argc, char ***argv) {
  allowLongInputs(argc, argv);
  return 0;
}

/// Mostly bytes, but bytes alone would seldom get past the first line.
extern "C" size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t maxSize,
                                          unsigned seed) {
  constexpr unsigned kWholeCaseOdds = 64;
  if (seed % kWholeCaseOdds == 0) {
    return copyTo(data, mutateInput(textOf(data, size), seed, maxSize));
  }
  return LLVMFuzzerMutate(data, size, maxSize);
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (const std::optional<std::string> fault = checkParsing(textOf(data, size))) {
    reportAndAbort(*fault);
  }
  return 0;
}
