#include "backend/tests/support/compile_text.h"
#include "backend/tests/support/disassembly.h"
#include "backend/tests/support/op_samples.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <set>
#include <string>
#include <vector>

namespace lockstep::samples {
namespace {

using Extensions = std::set<std::string>;

void addExtensions(std::span<const uint8_t> bytes, Extensions &extensions) {
  for (const ZydisDisassembledInstruction &instruction : disassemble(bytes)) {
    extensions.insert(ZydisISASetGetString(instruction.info.meta.isa_set));
  }
}

/// Those that the code of every computation on every legal type draws on.
Extensions extensionsUsedAt(Cpu cpu) {
  Module module;
  std::vector<std::string> names;
  for (const Type element : {kI8, kI16, kI32, kI64, kF32, kF64}) {
    for (const Type type : {element, Type::vector(element, 128 / element.bits())}) {
      for (const OpSample &sample : opSamples(type)) {
        std::vector<std::vector<Bits>> constants(sample.operands.size());
        if (sample.op == Op::Shuffle) {
          for (unsigned lane = sample.operands[2].lanes(); lane-- > 0;) {
            constants[2].push_back(lane * 3 % (2 * type.lanes()));
          }
        }
        names.push_back(module.function(addOpFunction(module, sample, constants)).name);
      }
    }
  }
  const Result<Code> code = compile(std::move(module), {.optimize = false, .cpu = cpu});
  if (!code) {
    return {code.error().message};
  }
  Extensions extensions;
  for (const std::string &name : names) {
    addExtensions(code->instructions(name), extensions);
  }
  const Code atomic = compileText(R"(
    define i128 @f(ptr %p, i128 %x) {
    entry:
      %old = atomicrmw add ptr %p, i128 %x seq_cst
      fence seq_cst
      ret i128 %old
    })",
                                  cpu);
  addExtensions(atomic.instructions("f"), extensions);
  return extensions;
}

TEST(CpuLevel, EachUsesWhatItAddsAndNothingNewer) {
  const Extensions baseline{"I86",  "I186",    "I386",     "I486REAL", "PPRO",
                            "CMOV", "FAT_NOP", "LONGMODE", "SSE",      "SSE2"};
  const std::vector<Extensions> additions{{"SSE2"},
                                          {"SSSE3", "SSE4", "SSE42", "POPCNT", "CMPXCHG16B"},
                                          {"AVX2", "FMA", "BMI1", "BMI2", "LZCNT"}};
  Extensions allowed = baseline;
  for (const Cpu cpu : runnableLevels()) {
    const Extensions &added = additions[static_cast<size_t>(cpu)];
    allowed.insert(added.begin(), added.end());
    const Extensions used = extensionsUsedAt(cpu);
    EXPECT_THAT(used, testing::IsSubsetOf(allowed));
    EXPECT_THAT(used, testing::IsSupersetOf(added));
  }
}

} // namespace
} // namespace lockstep::samples
