#include "oracle/system/fatal_error.h"

#include <llvm/Support/ErrorHandling.h>
#include <llvm/Support/PrettyStackTrace.h>

#include <csetjmp>

namespace lockstep::oracle {
namespace {

struct Escape {
  std::jmp_buf place{};
  std::string message;
};

/// LLVM aborts if a handler returns, and is not built for exceptions.
void leave(void *data, const char *reason, bool /*wantsCrashReport*/) {
  auto *escape = static_cast<Escape *>(data);
  escape->message = reason;
  std::longjmp(escape->place, 1);
}

} // namespace

std::optional<std::string> catchFatalError(const std::function<void()> &work) {
  Escape escape;
  const void *stackTrace = llvm::SavePrettyStackState();
  const llvm::ScopedFatalErrorHandler handler(leave, &escape);
  if (setjmp(escape.place) != 0) {
    llvm::RestorePrettyStackState(stackTrace);
    return escape.message;
  }
  work();
  return std::nullopt;
}

} // namespace lockstep::oracle
