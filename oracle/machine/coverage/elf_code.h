#pragma once

#include <lockstep/result.h>

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/MemoryBuffer.h>

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

namespace lockstep::oracle {

struct MachineFunction {
  uint64_t address = 0;
  llvm::ArrayRef<uint8_t> bytes;
  /// Mangled, or empty.
  std::string symbol;
  /// Such as `InstCombineShifts.cpp`, or empty.
  std::string source;
};

/// The code of an x86-64 executable or shared library, stripped or not. The file is only read.
class ElfCode {
public:
  static Result<ElfCode> open(const std::filesystem::path &path);

  /// The same for any two files with the same build id and code.
  std::string identity() const;
  /// Those that can be unwound, in order, with the symbols that the file has for them.
  Result<std::vector<MachineFunction>> functions() const;
  /// As far as the file goes. The range must start in a page of the code.
  llvm::ArrayRef<uint8_t> bytesAt(uint64_t address, uint64_t size) const;

private:
  struct Segment {
    uint64_t address = 0;
    uint64_t position = 0;
    uint64_t size = 0;
  };

  std::unique_ptr<llvm::MemoryBuffer> file_;
  Segment code_;
  Segment unwindTable_;
  std::string buildId_;
};

} // namespace lockstep::oracle
