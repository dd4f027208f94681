#pragma once

// LLVM's ELFObjectFile.h. In LLVM 19 that does not compile as C++23, as it destroys a `unique_ptr`
// to a type that is not yet complete. Nothing here uses the type, so its deleter needs no body.

#include <llvm/Config/llvm-config.h>

#include <memory>

#if LLVM_VERSION_MAJOR < 20
namespace llvm {
struct DelimitedScope;
} // namespace llvm

template <> struct std::default_delete<llvm::DelimitedScope> {
  void operator()(llvm::DelimitedScope *scope) const;
};
#endif

#include <llvm/Object/ELFObjectFile.h> // IWYU pragma: export
