#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/IR/IRBuilder.h>

#include <cstdint>

// Code that takes an LLVM value to and from the parts that outline.h describes. Its type must have
// parts.
namespace lockstep::oracle {

/// The members of a struct or an array, or the lanes of a vector.
unsigned memberCount(llvm::Type *type);
llvm::Value *memberOf(llvm::IRBuilderBase &builder, llvm::Value *whole, unsigned index);
llvm::Value *joinMembers(llvm::IRBuilderBase &builder, llvm::Type *type,
                         llvm::function_ref<llvm::Value *(llvm::Type *)> makeMember);

llvm::SmallVector<llvm::Value *> splitIntoParts(llvm::IRBuilderBase &builder, llvm::Value *value);

/// `makePart` is asked for each part in turn, by its type.
llvm::Value *joinParts(llvm::IRBuilderBase &builder, llvm::Type *type,
                       llvm::function_ref<llvm::Value *(llvm::Type *)> makePart);

/// Reads or writes values one after another in an image as in outcome.h, which is aligned to 8.
class ImageCursor {
public:
  /// Whether a narrow integer is extended over its padding. Poison would spread there too.
  enum class Padding : bool { Left, Written };

  ImageCursor(llvm::IRBuilderBase &builder, llvm::Value *image)
      : builder_(builder), image_(image) {}

  /// The bits above a narrow integer are loaded and cut off.
  llvm::Value *load(llvm::Type *type);
  void store(llvm::Value *value, Padding padding);
  /// Passes over so many bytes and their padding, and gives their address.
  llvm::Value *take(uint32_t size);

private:
  llvm::IRBuilderBase &builder_;
  llvm::Value *image_;
  uint32_t position_ = 0;
};

} // namespace lockstep::oracle
