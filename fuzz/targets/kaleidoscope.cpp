#include "generators/kaleidoscope/kaleidoscope.h"

#include "fuzz/targets/libfuzzer.h"
#include "generators/kaleidoscope/lowering.h"
#include "generators/kaleidoscope/parser.h"
#include "generators/values/random.h"

using namespace lockstep;
using namespace lockstep::fuzz;
using namespace lockstep::generators;

extern "C" int LLVMFuzzerInitialize(int *argc, char ***argv) {
  allowLongInputs(argc, argv);
  return 0;
}

/// Mostly bytes, and now and then a whole program for them to start from.
extern "C" size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t maxSize,
                                          unsigned seed) {
  Random random(seed);
  if (random.oneIn(64)) {
    return copyTo(data, writeKaleidoscope(random).substr(0, maxSize));
  }
  return LLVMFuzzerMutate(data, size, maxSize);
}

/// Any text is refused with its place, or lowers to a valid module.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  const Result<kaleidoscope::Program> program = kaleidoscope::parse(textOf(data, size));
  const Result<Module> module =
      program ? kaleidoscope::Lowering(kaleidoscope::Storage::Variables).lower(*program)
              : std::unexpected(program.error());
  if (!module && module.error().column == 0) {
    reportAndAbort("refused without a place: " + module.error().message);
  }
  if (const Result<void> valid = module ? verify(*module) : Result<void>(); !valid) {
    reportAndAbort(valid.error().message);
  }
  return 0;
}
