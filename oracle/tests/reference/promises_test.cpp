// Each promise has a file in promises/holds and one in promises/broken. The latter states a part of
// its rejection, and the text without which the promise is not made.

#include "oracle/case/case_file.h"
#include "oracle/case/compare.h"
#include "oracle/case/llvm_source.h"
#include "oracle/reference/refinement.h"
#include "oracle/system/files.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <llvm/ADT/StringRef.h>

#include <filesystem>

namespace lockstep::oracle {
namespace {

const std::filesystem::path kPromiseFolder = "oracle/tests/reference/promises";

std::vector<std::string> promiseFiles() {
  std::vector<std::string> names;
  for (const auto &entry : std::filesystem::directory_iterator(kPromiseFolder / "holds")) {
    names.push_back(entry.path().filename());
  }
  return names;
}

std::string commentAfter(llvm::StringRef text, llvm::StringRef keyword) {
  return text.split(keyword).second.split('\n').first.str();
}

Case promiseCase(const std::string &text) {
  Result<Case> subject = parseLlvmCase(text);
  EXPECT_TRUE(subject) << subject.error().message;
  return std::move(subject).value();
}

TEST(Promises, OneThatHoldsChangesNothing) {
  ASSERT_FALSE(promiseFiles().empty());
  for (const std::string &name : promiseFiles()) {
    SCOPED_TRACE(name);
    const Case subject = promiseCase(readFile(kPromiseFolder / "holds" / name).value());
    const Call &call = subject.calls.front();
    const auto outcome = Reference(subject).run(call);
    EXPECT_TRUE(outcome) << outcome.error().message;
    EXPECT_TRUE(!outcome || !call.stated || implies(*outcome, *call.stated));
    const Refinement::Ruling ruling = Refinement(subject, subject.llvm->module()).judge(call);
    EXPECT_EQ(ruling.kind, Refinement::Ruling::Kind::Right) << ruling.difference.got;
  }
}

TEST(Promises, OneThatTheSourceBreaksRejectsTheCall) {
  for (const std::string &name : promiseFiles()) {
    SCOPED_TRACE(name);
    const std::string text = readFile(kPromiseFolder / "broken" / name).value();
    const Case subject = promiseCase(text);
    const auto outcome = Reference(subject).run(subject.calls.front());
    EXPECT_FALSE(outcome);
    if (!outcome) {
      EXPECT_EQ(outcome.error().kind, Rejection::Kind::Undefined);
      EXPECT_THAT(outcome.error().message, testing::HasSubstr(commentAfter(text, "; rejected: ")));
    }
  }
}

TEST(Promises, OneThatOnlyTheOutputBreaksIsWrongCode) {
  size_t tried = 0;
  for (const std::string &name : promiseFiles()) {
    SCOPED_TRACE(name);
    const std::string text = readFile(kPromiseFolder / "broken" / name).value();
    const std::string promise = commentAfter(text, "; promise: ");
    if (promise.empty()) {
      continue;
    }
    std::string without = text;
    without.erase(without.find(promise, without.find("; run: ")), promise.size());
    const Case source = promiseCase(without);
    const Case target = promiseCase(text);
    const auto ruling = Refinement(source, target.llvm->module()).judge(source.calls.front());
    EXPECT_EQ(ruling.kind, Refinement::Ruling::Kind::Wrong) << ruling.rejection.message;
    ++tried;
  }
  EXPECT_GT(tried, promiseFiles().size() / 2);
}

} // namespace
} // namespace lockstep::oracle
