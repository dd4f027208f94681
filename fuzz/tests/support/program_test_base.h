#pragma once

#include "oracle/tests/support/processes.h"
#include "oracle/tests/support/scratch_folder.h"

#include <gtest/gtest.h>
#include <llvm/Support/JSON.h>
#include <sys/types.h>

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace lockstep::fuzz {

struct ListedFinding {
  std::string id;
  std::string kind;
  std::string engine;
  std::string blame;
  std::string dir;
  bool known = false;
  bool flaky = false;
  int64_t instructions = 0;
  int64_t count = 0;
  std::string title;
  std::vector<std::string> engines;
};

/// A run of the program that has ended.
struct Ended {
  /// Negative for a signal.
  int status = 0;
  std::string out;
  std::string err;

  /// These read standard output, and throw unless it is exactly one JSON object.
  llvm::json::Object json() const;
  int64_t number(std::string_view key) const;
  int64_t engineNumber(std::string_view engine, std::string_view key) const;
  std::vector<ListedFinding> findings() const;
  std::vector<std::string> findingIds() const;
};

llvm::json::Object parseObject(std::string_view text);

/// Runs the program, with the tests' engines added, as a user would: in a folder of its own.
class ProgramTest : public testing::Test {
protected:
  using Arguments = std::vector<std::string>;

  struct Launch {
    std::optional<uint64_t> maxFileSize;
    /// In place of a file for standard error.
    std::string terminal;
  };

  pid_t start(const Arguments &arguments, const Launch &launch = {});
  Ended finish(pid_t process);
  Ended lockstep(const Arguments &arguments) { return finish(start(arguments)); }
  void TearDown() override;

  /// The contents of every file under a part of the folder, by path.
  std::map<std::string, std::string> filesUnder(const std::string &name) const;

  oracle::ScratchFolder folder;

private:
  oracle::ScratchFolder streams_;
  std::vector<pid_t> running_;
};

/// A case in which `op` works on i32 among other instructions, with both signs as inputs.
std::string caseWith(std::string_view op);

} // namespace lockstep::fuzz
