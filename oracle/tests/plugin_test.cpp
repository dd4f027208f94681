#include "oracle/engines/registry.h"
#include "oracle/tests/support/cases.h"
#include "oracle/tests/support/scratch_folder.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <string>

namespace lockstep::oracle {
namespace {

using testing::HasSubstr;

std::string examplePlugin() {
  return std::filesystem::read_symlink("/proc/self/exe").replace_filename("gccjit.so");
}

TEST(Plugin, TheExampleRunsScalarCodeOnLibgccjit) {
  const Case subject = caseOf(R"(
; run: @main(100, 2.5) == {-128, 1}, @total = 4950, output "4950\0A"
@total = global i24 0
@format = constant [4 x i8] c"%d\0A\00"
@callee = constant ptr @checked
declare i32 @printf(ptr, ...)
define internal {i8, i1} @checked(i8 %x, f32 %y) {
  %whole = fptosi f32 %y to i8
  %sum, %overflow = sadd.overflow i8 %x, %whole
  ret i8 %sum, i1 %overflow
}
define {i8, i1} @main(i24 %count, f32 %y) {
entry:
  br label %loop
done:
  %wide = zext i24 %sum to i32
  call i32 @printf(ptr @format, ... i32 %wide)
  %target = load ptr, ptr @callee
  %first, %second = call {i8, i1} %target(i8 126, f32 %y)
  ret i8 %first, i1 %second
loop:
  %i = phi i24 [0, %entry], [%next, %loop]
  %old = load i24, ptr @total
  %sum = add i24 %old, %i
  store i24 %sum, ptr @total
  %next = add nuw i24 %i, 1
  %again = icmp slt i24 %next, %count
  br.if i1 %again, label %loop, label %done
})");
  EXPECT_EQ(complaintsOf(verdictOf(subject, {examplePlugin(), examplePlugin() + ":O0"})), "");
}

TEST(Plugin, WhatItCannotDoIsUnsupported) {
  const Case subject = caseOf("define void @main() {\nfence seq_cst\nret\n}");
  EXPECT_EQ(verdictOf(subject, {examplePlugin()}).engines.at(0).unsupported, "fence");
}

/// A plug-in in C, whose compiler fails with what it saw of the first instruction.
class PluginInC : public testing::Test {
protected:
  std::string build(std::string_view flags) {
    folder.write("p.c", R"(#include <lockstep/plugin.h>
#include <stdio.h>
static enum lockstep_status create(const char *options, void **engine, char *message) {
  snprintf(message, LOCKSTEP_MESSAGE_SIZE, "no option %s", options);
  return *options ? LOCKSTEP_FAILED : LOCKSTEP_OK;
}
static enum lockstep_status compile(void *e, const struct lockstep_module *m, void **code, char *message) {
  const struct lockstep_value *v = m->functions[0]->blocks[0]->instructions[0];
  snprintf(message, LOCKSTEP_MESSAGE_SIZE, "%s %s %s i%d %s %d", v->op, v->flags, v->variant,
           v->operands[0]->type.bits, v->operands[1]->op, (int)v->operands[1]->constant[1]);
  return LOCKSTEP_FAILED;
}
static void ignore(void *p) {}
static void *address(void *code, const char *name) { return 0; }
const struct lockstep_plugin *GET(void) {
  static const struct lockstep_plugin p = {VERSION, "c", "1", create, ignore, compile, address, ignore};
  return &p;
})");
    std::filesystem::create_directory_symlink(std::filesystem::absolute("backend/include"),
                                              folder / "include");
    EXPECT_EQ(folder.run(fmt::format(
                  "cc -std=c99 -pedantic-errors -shared -fPIC -Iinclude {} p.c -o p.so", flags)),
              0)
        << folder.output();
    return folder / "p.so";
  }

  static std::string refusalOf(const std::string &spec) {
    return EngineRegistry::builtIn().create(spec).error().message;
  }

  ScratchFolder folder;
};

TEST_F(PluginInC, WalksTheModuleAndFailsWithItsOwnMessage) {
  const std::string plugin = build("-DGET=lockstep_get_plugin -DVERSION=1");
  const Case subject = caseOf(
      "define i1 @main() {\n%r = icmp samesign ult i100 1, 0x70000000000000000\nret i1 %r\n}");
  EXPECT_THAT(
      complaintsOf(verdictOf(subject, {plugin})),
      testing::AllOf(HasSubstr("compiler-crash"), HasSubstr("icmp samesign ult i100 constant 7")));
  EXPECT_THAT(refusalOf(plugin + ":a=1,b"), HasSubstr("no option a=1,b"));
}

TEST_F(PluginInC, ANewerInterfaceIsRefused) {
  EXPECT_THAT(refusalOf(build("-DGET=lockstep_get_plugin -DVERSION=99")),
              HasSubstr("interface version 99"));
}

TEST_F(PluginInC, AnotherLibraryOrNoneIsRefused) {
  EXPECT_THAT(refusalOf(build("-DGET=other -DVERSION=1")), HasSubstr("is no plug-in"));
  EXPECT_THAT(refusalOf("libm.so"), HasSubstr("cannot load the plug-in"));
}

} // namespace
} // namespace lockstep::oracle
