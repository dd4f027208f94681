#include "oracle/formats/old_intrinsics.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include <array>

namespace lockstep::oracle {
namespace {

/// Until a release, a name that starts so had another start, or said nothing of its pointer's type.
struct OldName {
  std::string_view start;
  unsigned until;
  std::string_view oldStart;
};

constexpr auto kOldNames = std::to_array<OldName>({
    {"llvm.vector.insert.", 15, "llvm.experimental.vector.insert."},
    {"llvm.vector.extract.", 15, "llvm.experimental.vector.extract."},
    {"llvm.stack", 18},
    {"llvm.va_", 19},
    {"llvm.vector.reverse.", 19, "llvm.experimental.vector.reverse."},
    {"llvm.vector.interleave2.", 19, "llvm.experimental.vector.interleave2."},
    {"llvm.vector.deinterleave2.", 19, "llvm.experimental.vector.deinterleave2."},
    {"llvm.stepvector.", 20, "llvm.experimental.stepvector."},
});

/// A parameter that release 22 did away with.
struct LostParameter {
  std::string_view start;
  /// How many are left.
  unsigned count;
  unsigned position;
};

constexpr unsigned kFirstWithFewerParameters = 22;
constexpr auto kLostParameters = std::to_array<LostParameter>({
    {"llvm.lifetime.", 1, 0},
    {"llvm.masked.load.", 3, 1},
    {"llvm.masked.gather.", 3, 1},
    {"llvm.masked.store.", 3, 2},
    {"llvm.masked.scatter.", 3, 2},
});

/// The size of a lifetime marker, where -1 is the whole object, or the alignment of an access.
llvm::Value *lostArgument(const llvm::CallInst &call, unsigned position) {
  llvm::IRBuilder<> builder(call.getContext());
  if (position != 0) {
    return builder.getInt32(call.getParamAlign(position - 1).valueOrOne().value());
  }
  const auto *slot = llvm::dyn_cast<llvm::AllocaInst>(call.getArgOperand(0));
  const auto size = slot != nullptr ? slot->getAllocationSize(call.getDataLayout()) : std::nullopt;
  return builder.getInt64(size && size->isFixed() ? size->getFixedValue() : UINT64_MAX);
}

void restoreParameter(llvm::Function &intrinsic, unsigned position) {
  llvm::IRBuilder<> builder(intrinsic.getContext());
  llvm::SmallVector<llvm::Type *> types(intrinsic.getFunctionType()->params());
  types.insert(types.begin() + position,
               position == 0 ? builder.getInt64Ty() : builder.getInt32Ty());
  auto *old =
      llvm::Function::Create(llvm::FunctionType::get(intrinsic.getReturnType(), types, false),
                             llvm::GlobalValue::ExternalLinkage, "", intrinsic.getParent());
  old->takeName(&intrinsic);
  for (llvm::User *user : llvm::make_early_inc_range(intrinsic.users())) {
    auto *call = llvm::cast<llvm::CallInst>(user);
    llvm::SmallVector<llvm::Value *> arguments(call->args());
    arguments.insert(arguments.begin() + position, lostArgument(*call, position));
    builder.SetInsertPoint(call);
    llvm::CallInst *restored = builder.CreateCall(old, arguments);
    restored->copyMetadata(*call);
    restored->takeName(call);
    call->replaceAllUsesWith(restored);
    call->eraseFromParent();
  }
  intrinsic.eraseFromParent();
}

std::string oldNameOf(llvm::StringRef name, unsigned release) {
  for (const auto &[start, until, oldStart] : kOldNames) {
    if (release >= until || !name.starts_with(start)) {
      continue;
    }
    if (!oldStart.empty()) {
      return std::string(oldStart) + name.drop_front(start.size()).str();
    }
    name.consume_back(".p0");
  }
  return name.str();
}

} // namespace

bool downgradeIntrinsics(llvm::Module &module, unsigned release) {
  bool changed = false;
  for (llvm::Function &function : llvm::make_early_inc_range(module)) {
    const auto *lost = llvm::find_if(kLostParameters, [&](const LostParameter &each) {
      return function.getName().starts_with(each.start) && function.arg_size() == each.count;
    });
    if (lost != kLostParameters.end() && release < kFirstWithFewerParameters) {
      restoreParameter(function, lost->position);
      changed = true;
    }
  }
  for (llvm::Function &function : module) {
    if (function.isIntrinsic()) {
      const std::string name = oldNameOf(function.getName(), release);
      changed |= name != function.getName();
      function.setName(name);
      function.setAttributes({});
    }
  }
  return changed;
}

} // namespace lockstep::oracle
