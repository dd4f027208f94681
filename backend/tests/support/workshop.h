#pragma once

#include <array>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <stdexcept>
#include <string>
#include <string_view>

namespace lockstep::samples {

/// A temporary folder, in which outside tools are run.
class Workshop {
public:
  Workshop() : path_(std::filesystem::temp_directory_path() / "lockstep-XXXXXX") {
    if (mkdtemp(path_.data()) == nullptr) {
      throw std::runtime_error("cannot make a temporary folder");
    }
  }
  Workshop(const Workshop &) = delete;
  Workshop &operator=(const Workshop &) = delete;
  ~Workshop() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  std::string pathOf(const std::string &name) const { return path_ + "/" + name; }
  void write(const std::string &name, std::string_view contents) const {
    std::ofstream(pathOf(name), std::ios::binary) << contents;
  }

  /// All that it prints. It throws that if the command fails.
  std::string run(const std::string &command) const {
    // NOLINTNEXTLINE(bugprone-command-processor): the tests' own text.
    FILE *pipe = popen(("cd '" + path_ + "' && (" + command + ") 2>&1").c_str(), "r");
    std::string output;
    for (std::array<char, 256> line; fgets(line.data(), line.size(), pipe) != nullptr;) {
      output += line.data();
    }
    if (pclose(pipe) != 0) {
      throw std::runtime_error(command + " failed:\n" + output);
    }
    return output;
  }

private:
  std::string path_;
};

} // namespace lockstep::samples
