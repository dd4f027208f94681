#include "oracle/engines/registry.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

namespace lockstep::oracle {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;

std::string errorOf(std::string_view spec) {
  const auto engine = EngineRegistry::builtIn().create(spec);
  return engine ? "accepted" : engine.error().message;
}

EngineInfo infoOf(std::string_view spec) {
  return EngineRegistry::builtIn().create(spec).value()->info();
}

TEST(EngineSpec, SplitsOptionsOutsideBrackets) {
  const EngineSpec spec = parseEngineSpec("llvm:O2,passes=[a,b[c,d]],opt-arg=-x=1:2").value();
  EXPECT_EQ(spec.name, "llvm");
  EXPECT_THAT(spec.options, ElementsAre(FieldsAre("O2", ""), FieldsAre("passes", "[a,b[c,d]]"),
                                        FieldsAre("opt-arg", "-x=1:2")));
}

TEST(EngineRegistry, NamesWhatIsWrongWithASpec) {
  EXPECT_THAT(errorOf(""), HasSubstr("names no engine"));
  EXPECT_THAT(errorOf("nativ"), HasSubstr("unknown engine 'nativ'; the engines are native"));
  EXPECT_THAT(errorOf("native:O0,"), HasSubstr("option without a name"));
  EXPECT_THAT(errorOf("native:cpu=[x"), HasSubstr("brackets"));
  EXPECT_THAT(errorOf("native:O3"), HasSubstr("no option 'O3'"));
  EXPECT_THAT(errorOf("native:cpu=z80"), HasSubstr("no cpu 'z80'"));
  EXPECT_THAT(errorOf("native+nativ"), HasSubstr("unknown engine 'nativ'"));
  EXPECT_THAT(errorOf("native+native+native"), HasSubstr("cannot be half of a pair"));
}

TEST(EngineRegistry, TellsThePlusOfAPairFromThatOfAnOption) {
  EXPECT_EQ(infoOf("llvm:attr=+sse2").family, "llvm");
  const EngineInfo pair = infoOf("llvm:attr=+sse2+native:O0");
  EXPECT_EQ(pair.family, "llvm+native");
  EXPECT_THAT(pair.variants, ElementsAre("llvm:attr=+sse2", "native:O0"));
}

TEST(NativeEngine, ListsItsOtherLevels) {
  EXPECT_THAT(infoOf("native").variants, ElementsAre("native:O0"));
  EXPECT_THAT(infoOf("native:O0,cpu=x86-64-v2").variants,
              ElementsAre("native:O0", "native:O2", "native:O2,cpu=x86-64-v2"));
}

} // namespace
} // namespace lockstep::oracle
