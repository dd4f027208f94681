#include "generators/inputs/shapes.h"

#include "oracle/case/outline.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include <algorithm>
#include <deque>

namespace lockstep::generators {
namespace {

constexpr size_t kMostShapes = 32;
constexpr unsigned kMostIndirections = 4;
/// An offset beyond this is meant to be out of bounds.
constexpr int64_t kFarthestOffset = 1 << 16;

bool holdsPointer(const llvm::Type *type) {
  return type->isPointerTy() || llvm::any_of(type->subtypes(), holdsPointer);
}

/// A value that points at an offset into a shape.
struct Reach {
  const llvm::Value *pointer = nullptr;
  size_t shape = 0;
  int64_t offset = 0;
  unsigned indirections = 0;

  Reach through(const llvm::Value *value) const { return {value, shape, offset, indirections}; }
};

/// Follows each pointer forwards through its uses, the nearest first.
class ShapeFinder {
public:
  explicit ShapeFinder(const llvm::DataLayout &layout) : layout_(layout) {}

  void start(const llvm::Argument &parameter) {
    const size_t index = shapeIndexOf(parameter);
    while (shapes_.size() <= index) {
      addShape();
    }
    const Reach reach{&parameter, index};
    llvm::Type *pointee = parameter.getPointeeInMemoryValueType();
    const llvm::AttributeSet promises =
        parameter.getParent()->getAttributes().getParamAttrs(parameter.getArgNo());
    touch(reach, promises.getDereferenceableBytes(), promises.getAlignment().valueOrOne());
    touch(reach, promises.getDereferenceableOrNullBytes());
    if (pointee != nullptr && pointee->isSized()) {
      touch(reach, sizeOf(pointee), layout_.getABITypeAlign(pointee));
    }
    waiting_.push_back(reach);
  }

  std::vector<Shape> finish() && {
    for (; !waiting_.empty(); waiting_.pop_front()) {
      const Reach reach = waiting_.front();
      const auto [place, isNew] = offsets_.try_emplace({reach.pointer, reach.shape}, reach.offset);
      if (!isNew) {
        step(reach, std::abs(place->second - reach.offset));
        continue;
      }
      for (const llvm::Use &use : reach.pointer->uses()) {
        follow(reach, use);
      }
    }
    return std::move(shapes_);
  }

private:
  size_t addShape() {
    shapes_.push_back({.kin = shapes_.size()});
    return shapes_.size() - 1;
  }

  uint64_t sizeOf(llvm::Type *type) const {
    const llvm::TypeSize size = layout_.getTypeStoreSize(type);
    return size.getKnownMinValue() * (size.isScalable() ? oracle::kVscale : 1);
  }

  void touch(const Reach &reach, uint64_t size, llvm::Align alignment = {}) {
    Shape &shape = shapes_[reach.shape];
    if (size <= kFarthestOffset) {
      shape.low = std::min(shape.low, reach.offset);
      shape.high = std::max(shape.high, reach.offset + static_cast<int64_t>(size));
    }
    shape.alignment =
        std::max(shape.alignment, llvm::commonAlignment(alignment, reach.offset).value());
  }

  void step(const Reach &reach, uint64_t bytes) {
    Shape &shape = shapes_[reach.shape];
    if (bytes != 0 && bytes <= kFarthestOffset) {
      shape.stride = shape.stride == 0 ? bytes : std::min(shape.stride, bytes);
      shape.widestStride = std::max(shape.widestStride, bytes);
    }
  }

  void follow(const Reach &reach, const llvm::Use &use) {
    const llvm::User *user = use.getUser();
    if (const auto *address = llvm::dyn_cast<llvm::GetElementPtrInst>(user)) {
      if (use.getOperandNo() == 0) {
        followAddress(reach.through(address));
      }
    } else if (const auto *load = llvm::dyn_cast<llvm::LoadInst>(user)) {
      read(reach, *load, load->getType(), load->getAlign());
    } else if (const auto *update = llvm::dyn_cast<llvm::AtomicRMWInst>(user)) {
      read(reach, *update, update->getType(), update->getAlign());
    } else if (const auto *exchange = llvm::dyn_cast<llvm::AtomicCmpXchgInst>(user)) {
      read(reach, *exchange, exchange->getNewValOperand()->getType(), exchange->getAlign());
    } else if (const auto *store = llvm::dyn_cast<llvm::StoreInst>(user)) {
      followStore(reach, *store);
    } else if (const auto *call = llvm::dyn_cast<llvm::CallBase>(user)) {
      followCall(reach, *call, use);
    } else if (llvm::isa<llvm::ICmpInst>(user) ||
               llvm::Operator::getOpcode(user) == llvm::Instruction::Sub) {
      relate(reach, user);
    } else if (holdsPointer(user->getType()) || llvm::isa<llvm::PtrToIntInst>(user)) {
      waiting_.push_back(reach.through(user));
    }
  }

  void followAddress(Reach reach) {
    const auto *address = llvm::cast<llvm::GetElementPtrInst>(reach.pointer);
    for (auto level = llvm::gep_type_begin(address); level != llvm::gep_type_end(address);
         ++level) {
      const auto *index = llvm::dyn_cast<llvm::ConstantInt>(level.getOperand());
      const bool isNear = index != nullptr && index->getValue().abs().ule(kFarthestOffset);
      if (level.isStruct()) {
        const llvm::StructLayout *members = layout_.getStructLayout(level.getStructType());
        reach.offset += static_cast<int64_t>(
            members->getElementOffset(isNear ? index->getZExtValue() : 0).getKnownMinValue());
        continue;
      }
      const llvm::TypeSize stride = level.getSequentialElementStride(layout_);
      if (isNear && !stride.isScalable() && stride <= kFarthestOffset) {
        reach.offset += index->getSExtValue() * static_cast<int64_t>(stride.getFixedValue());
      } else {
        step(reach, stride.getKnownMinValue());
      }
    }
    if (std::abs(reach.offset) <= kFarthestOffset) {
      touch(reach, 0);
      waiting_.push_back(reach);
    }
  }

  void read(const Reach &reach, const llvm::Instruction &access, llvm::Type *type,
            llvm::Align alignment) {
    touch(reach, sizeOf(type), alignment);
    Shape::Field field = shapes_[reach.shape].fields[reach.offset];
    // A number where a pointer is wanted ends the call; the other way round it seldom does.
    if (field.type == nullptr || (type->isPointerTy() && !field.type->isPointerTy())) {
      field = {type, access.getMetadata(llvm::LLVMContext::MD_range)};
    }
    field.isNonNull |= access.hasMetadata(llvm::LLVMContext::MD_nonnull);
    if (type->isPointerTy() && reach.indirections < kMostIndirections) {
      if (!field.pointee && shapes_.size() < kMostShapes) {
        field.pointee = addShape();
      }
      if (field.pointee) {
        waiting_.push_back({&access, *field.pointee, 0, reach.indirections + 1});
      }
    }
    shapes_[reach.shape].fields[reach.offset] = field;
  }

  /// Code that is not optimised keeps each pointer in a stack slot.
  void followStore(const Reach &reach, const llvm::StoreInst &store) {
    if (store.getPointerOperand() == reach.pointer) {
      touch(reach, sizeOf(store.getValueOperand()->getType()), store.getAlign());
    } else if (llvm::isa<llvm::AllocaInst>(store.getPointerOperand())) {
      for (const llvm::User *user : store.getPointerOperand()->users()) {
        if (llvm::isa<llvm::LoadInst>(user)) {
          waiting_.push_back(reach.through(user));
        }
      }
    }
  }

  void followCall(const Reach &reach, const llvm::CallBase &call, const llvm::Use &use) {
    if (call.isCallee(&use)) {
      shapes_[reach.shape].callee = call.getFunctionType();
    }
    if (!call.isArgOperand(&use)) {
      return;
    }
    const unsigned index = use.getOperandNo();
    touch(reach, call.getParamDereferenceableBytes(index), call.getParamAlign(index).valueOrOne());
    const llvm::Function *callee = call.getCalledFunction();
    const auto *copy = llvm::dyn_cast<llvm::MemIntrinsic>(&call);
    if (copy != nullptr && llvm::isa<llvm::ConstantInt>(copy->getLength())) {
      touch(reach, llvm::cast<llvm::ConstantInt>(copy->getLength())->getLimitedValue());
    } else if (callee != nullptr && callee->isIntrinsic() && call.mayReadOrWriteMemory()) {
      step(reach, 1);
      if (call.getType()->isVectorTy()) {
        read(reach, call, call.getType(), {});
      }
    } else if (callee != nullptr && !callee->isDeclaration() && index < callee->arg_size()) {
      waiting_.push_back(reach.through(callee->getArg(index)));
    }
    // Accessors give back what they are given, or a place near it.
    if (call.getType()->isPointerTy() && index == 0) {
      waiting_.push_back(reach.through(&call));
    }
  }

  void relate(const Reach &reach, const llvm::User *meeting) {
    const size_t other = met_.try_emplace(meeting, reach.shape).first->second;
    const size_t gone = shapes_[reach.shape].kin;
    const size_t kept = shapes_[other].kin;
    for (Shape &shape : shapes_) {
      shape.kin = shape.kin == gone ? kept : shape.kin;
    }
  }

  const llvm::DataLayout &layout_;
  std::vector<Shape> shapes_;
  std::deque<Reach> waiting_;
  llvm::DenseMap<std::pair<const llvm::Value *, size_t>, int64_t> offsets_;
  /// The first shape that reached each comparison or subtraction.
  llvm::DenseMap<const llvm::User *, size_t> met_;
};

} // namespace

bool holdsPointerParameter(const llvm::Function &function) {
  return llvm::any_of(function.getFunctionType()->params(), holdsPointer);
}

size_t shapeIndexOf(const llvm::Argument &parameter) {
  const auto earlier =
      parameter.getParent()->getFunctionType()->params().take_front(parameter.getArgNo());
  return llvm::count_if(earlier, holdsPointer);
}

std::vector<Shape> inferShapes(std::span<const llvm::Function *const> functions) {
  if (functions.empty()) {
    return {};
  }
  ShapeFinder finder(functions.front()->getDataLayout());
  for (const llvm::Function *function : functions) {
    for (const llvm::Argument &parameter : function->args()) {
      if (holdsPointer(parameter.getType())) {
        finder.start(parameter);
      }
    }
  }
  return std::move(finder).finish();
}

} // namespace lockstep::generators
