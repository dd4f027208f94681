#include "oracle/machine/coverage/own_code.h"

#include <dlfcn.h>
#include <llvm-c/Core.h>

namespace lockstep::oracle {
namespace {

class OwnCode final : public Watchable {
public:
  explicit OwnCode(CompilerFile file) : file_(std::move(file)) { file_.isInProcess = true; }

  Result<std::vector<CompilerFile>> compilerFiles() const override { return std::vector{file_}; }

private:
  CompilerFile file_;
};

std::filesystem::path linkedLibrary() {
  Dl_info found{};
  dladdr(reinterpret_cast<void *>(&LLVMContextCreate), &found);
  return found.dli_fname;
}

} // namespace

Watchable &ownBackendCode() {
  static OwnCode code({.path = "/proc/self/exe",
                       .symbolPattern = "^_ZZ?NK?8lockstep(7builder|3opt|7codegen|3x64|3jit)"});
  return code;
}

Watchable &linkedLlvmCode() {
  static OwnCode code({linkedLibrary(), {LOCKSTEP_LLVM_LIBRARY_DIR}});
  return code;
}

} // namespace lockstep::oracle
