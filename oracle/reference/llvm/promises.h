#pragma once

#include "oracle/reference/program/routine.h"

#include <llvm/IR/Attributes.h>
#include <llvm/IR/Instruction.h>

#include <optional>
#include <string>

// Attributes and metadata as promises. Each is checked, or is listed as having no meaning for
// results; whatever is neither is refused by name.
namespace lockstep::oracle {

/// Whose attributes they are. What allocators say of themselves holds of the stubs and the host.
enum class Bearer : bool { Body, Declaration };

/// "the attribute naked".
std::optional<std::string> findUnknownAttribute(llvm::AttributeList attributes, Bearer bearer);
std::optional<std::string> findUnknownMetadata(const llvm::Instruction &instruction);

/// These add to what is promised already. `sizeOf` sizes the type that an attribute names.
void addPromises(ValuePromise &promise, llvm::AttributeSet attributes,
                 llvm::function_ref<uint64_t(llvm::Type *)> sizeOf);
void addPromises(ValuePromise &promise, const llvm::Instruction &instruction);
void addPromises(PointerPromise &promise, llvm::AttributeSet attributes);
void addPromises(CallPromise &promise, llvm::AttributeList attributes);

/// Whether a branch's `!llvm.loop` has this property.
bool hasLoopProperty(const llvm::Instruction &terminator, llvm::StringRef name);

} // namespace lockstep::oracle
