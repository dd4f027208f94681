#include "fuzz/cli/junit.h"

#include "fuzz/text/quoting.h"

#include <fmt/format.h>

#include <algorithm>

namespace lockstep::fuzz {
namespace {

using Status = TestResult::Status;

std::string_view elementFor(Status status) {
  switch (status) {
  case Status::Passed:
    return {};
  case Status::Failed:
    return "failure";
  case Status::Skipped:
    return "skipped";
  case Status::Error:
    return "error";
  }
  return {};
}

std::string formatTest(const TestResult &result) {
  const std::string start =
      fmt::format(R"(    <testcase classname="{}" name="{}" time="{:.3f}")", xmlText(result.engine),
                  xmlText(result.name), result.seconds);
  if (result.status == Status::Passed) {
    return start + "/>\n";
  }
  return fmt::format("{0}>\n      <{1} message=\"{2}\">{3}</{1}>\n    </testcase>\n", start,
                     elementFor(result.status), xmlText(result.message), xmlText(result.details));
}

} // namespace

std::string formatJunit(std::string_view suite, std::span<const TestResult> results) {
  const auto count = [&](Status status) {
    return std::ranges::count(results, status, &TestResult::status);
  };
  const std::string totals =
      fmt::format(R"(tests="{}" failures="{}" errors="{}" skipped="{}")", results.size(),
                  count(Status::Failed), count(Status::Error), count(Status::Skipped));
  std::string text = fmt::format("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {0}>\n"
                                 "  <testsuite name=\"{1}\" {0}>\n",
                                 totals, xmlText(suite));
  for (const TestResult &result : results) {
    text += formatTest(result);
  }
  return text + "  </testsuite>\n</testsuites>\n";
}

} // namespace lockstep::fuzz
