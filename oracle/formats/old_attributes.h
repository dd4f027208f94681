#pragma once

#include <string>
#include <string_view>

namespace llvm {
class Module;
} // namespace llvm

namespace lockstep::oracle {

/// Drops the attributes that the release lacks. One that it spells otherwise becomes a mark, which
/// `spellOldAttributes` replaces in the printed text. Returns whether anything changed.
bool downgradeAttributes(llvm::Module &module, unsigned release);
std::string spellOldAttributes(std::string_view line);

bool mentionsNewAttribute(std::string_view text, unsigned release);

} // namespace lockstep::oracle
