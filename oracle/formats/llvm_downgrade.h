#pragma once

#include <string>
#include <string_view>

namespace llvm {
class Module;
} // namespace llvm

// Takes a module back to an older release. Each promise that the release knows is kept, in its own
// words. Any other is dropped, which only makes the module more defined.
namespace lockstep::oracle {

/// Returns whether anything changed. The module is left fit only to be printed and respelled.
bool downgrade(llvm::Module &module, unsigned release);

/// Of the printed text of a module that has been downgraded.
std::string respellFor(std::string_view text, unsigned release);

/// Whether text may hold words that the release does not read, though its module needs no change.
bool mayBeTooNew(std::string_view text, unsigned release);

} // namespace lockstep::oracle
