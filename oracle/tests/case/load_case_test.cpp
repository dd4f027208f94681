#include "oracle/formats/load_case.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <string>

namespace lockstep::oracle {
namespace {

namespace fs = std::filesystem;
using namespace std::string_view_literals;
using testing::HasSubstr;

class LoadCase : public testing::Test {
protected:
  void SetUp() override { fs::create_directories(folder); }
  void TearDown() override { fs::remove_all(folder); }

  fs::path write(std::string_view name, std::string_view contents) const {
    std::ofstream(folder / name, std::ios::binary) << contents;
    return folder / name;
  }

  static std::string errorOf(const fs::path &path) {
    const Result<Case> subject = loadCase(path);
    return subject ? "accepted" : subject.error().message;
  }

  const fs::path folder = fs::path(testing::TempDir()) / ("cäse files " + std::to_string(getpid()));
};

TEST_F(LoadCase, ReadsBothKindsOfTextAsWindowsSavesThem) {
  for (const std::string_view name : {"ä b.lir", "ä b.ll", "CAPITALS.LL"}) {
    const Result<Case> subject = loadCase(write(
        name,
        "\xEF\xBB\xBF; run: @f(2) == 2\r\ndefine i8 @f(i8 %x) {\r\nentry:\r\n\tret i8 %x\r\n}"));
    ASSERT_TRUE(subject) << subject.error().message;
    EXPECT_TRUE(subject->calls.at(0).stated);
  }
}

TEST_F(LoadCase, NamesWhatIsWrongWithAFile) {
  EXPECT_THAT(errorOf(folder / "missing.lir"), HasSubstr("No such file"));
  EXPECT_THAT(errorOf(folder), HasSubstr("folder"));
  EXPECT_THAT(errorOf(write("a.txt", "")), HasSubstr("must end in .lir"));
  EXPECT_THAT(errorOf(write("empty.lir", "")), HasSubstr("nothing to run"));
  EXPECT_THAT(errorOf(write("marked.lir", "\xFF\xFE;\0"sv)), HasSubstr("is UTF-16"));
  EXPECT_THAT(errorOf(write("unmarked.ll", ";\0 \0"sv)), HasSubstr("UTF-16"));
}

TEST_F(LoadCase, RefusesAHugeFileUnread) {
  fs::resize_file(write("huge.lir", ""), kMaxCaseFileSize + 1);
  EXPECT_THAT(errorOf(folder / "huge.lir"), HasSubstr("the limit for a case is 64 MiB"));
}

TEST_F(LoadCase, RefusesADeclarationThatIsNoHostFunction) {
  const fs::path path =
      write("a.lir", "declare i32 @getpid()\ndefine void @main() {\nentry:\n  ret\n}\n");
  EXPECT_THAT(errorOf(path), HasSubstr("getpid"));
}

} // namespace
} // namespace lockstep::oracle
