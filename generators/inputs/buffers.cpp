#include "generators/inputs/buffers.h"

#include "generators/inputs/number_styles.h"

#include <llvm/IR/IRBuilder.h>

#include <algorithm>

namespace lockstep::generators {
namespace {

constexpr uint64_t kBufferAlignment = 64;
constexpr uint64_t kGreatestAlignment = 4096;
constexpr uint64_t kLeastRecordBytes = 16;
constexpr uint64_t kMostRecordBytes = 1 << 17;
constexpr uint64_t kMostBytesInAll = 1 << 19;
/// Every call copies and compares all the buffers, so large records are few.
constexpr uint64_t kWantedBufferBytes = 512;
constexpr uint64_t kMostRecords = 64;
/// Of an array of arrays.
constexpr uint64_t kLeastRows = 8;

/// No buffer gets more than `mostBytes`.
Buffer layOut(const Shape &shape, uint64_t arrayBytes, uint64_t mostBytes) {
  Buffer buffer{.alignment = std::min(shape.alignment, kGreatestAlignment), .kin = shape.kin};
  buffer.step = shape.stride != 0 ? shape.stride : std::max<uint64_t>(shape.alignment, 8);
  buffer.origin = llvm::alignTo(-shape.low, buffer.alignment);
  uint64_t used = buffer.origin + (shape.high > 0 ? shape.high : kLeastRecordBytes);
  if (shape.stride != 0) {
    used += std::min(std::max(arrayBytes, kLeastRows * shape.widestStride), kMostRecordBytes);
  }
  used = std::min(used, mostBytes);
  buffer.origin = std::min(buffer.origin, used);
  buffer.recordSize = llvm::alignTo(used, buffer.alignment);
  const uint64_t fewest = used < 2 * kWantedBufferBytes ? 4 : 2;
  buffer.records = std::clamp(kWantedBufferBytes / buffer.recordSize, fewest, kMostRecords);
  buffer.records = std::clamp<uint64_t>(mostBytes / buffer.recordSize, 1, buffer.records);
  // The last record ends where the global does, so that an access that was made wider shows.
  buffer.size = (buffer.records - 1) * buffer.recordSize + used;
  buffer.holdsPointers = llvm::any_of(llvm::make_second_range(shape.fields),
                                      [](const auto &field) { return field.type->isPointerTy(); });
  return buffer;
}

/// Fills the records of one buffer.
class Filler {
public:
  /// `symbols` has one for each shape: its buffer, or a declared function if it is called.
  Filler(std::span<const Buffer> buffers, std::span<llvm::GlobalValue *const> symbols,
         const NumberPool &pool, Random &random)
      : buffers_(buffers), symbols_(symbols), pool_(pool), random_(random),
        layout_(symbols.front()->getDataLayout()) {}

  llvm::Constant *fill(const Shape &shape, const Buffer &buffer) && {
    bytes_.resize(buffer.size);
    for (uint64_t start = 0; start < buffer.size; start += buffer.recordSize) {
      fillRecord(shape, start + buffer.origin, start,
                 std::min(start + buffer.recordSize, buffer.size));
    }
    return assemble();
  }

private:
  struct Target {
    size_t shape = 0;
    uint64_t offset = 0;
  };

  void fillRecord(const Shape &shape, uint64_t origin, uint64_t start, uint64_t end) {
    // Calls with small numbers are the likeliest to be defined, so there is always such a record.
    style_ = start == 0 ? Style::Counts : drawStyle(random_);
    const bool isTame = style_ == Style::Counts || style_ == Style::Small;
    for (uint64_t position = start; position < end; ++position) {
      bytes_[position] = isTame && !shape.fields.empty() ? 0 : static_cast<uint8_t>(random_.next());
    }
    lastOfKin_.clear();
    for (const auto &[offset, field] : shape.fields) {
      llvm::Type *scalar = field.type->getScalarType();
      if (!isNumeric(scalar) && !field.type->isPointerTy()) {
        continue;
      }
      const uint64_t size = layout_.getTypeStoreSize(scalar);
      const uint64_t first = origin + offset;
      const uint64_t span = layout_.getTypeStoreSize(field.type).getKnownMinValue();
      const uint64_t last = shape.stride != 0 ? end : std::min(end, first + span);
      const uint64_t step = span > size ? size : llvm::alignTo(std::max(shape.stride, size), size);
      for (uint64_t position = first; position + size <= last; position += step) {
        scalar->isPointerTy() ? putPointer(field, position) : putNumber(field, position, size);
      }
      if (!isTame && random_.oneIn(8)) {
        pieces_[first] = llvm::PoisonValue::get(
            llvm::ArrayType::get(llvm::Type::getInt8Ty(scalar->getContext()), size));
      }
    }
  }

  void putNumber(const Shape::Field &field, uint64_t position, uint64_t size) {
    llvm::APInt number = drawNumber(random_, pool_, style_, field.type);
    if (field.range != nullptr) {
      number = fitRange(number, llvm::getConstantRangeFromMetadata(*field.range));
    }
    number = number.zext(size * kBitsPerByte);
    for (uint64_t index = 0; index < size; ++index) {
      const uint64_t place = layout_.isBigEndian() ? size - 1 - index : index;
      bytes_[position + place] = number.extractBitsAsZExtValue(kBitsPerByte, index * kBitsPerByte);
    }
  }

  void putPointer(const Shape::Field &field, uint64_t position) {
    const bool isNull = !field.isNonNull && style_ != Style::Counts && random_.oneIn(4);
    if (!field.pointee || isNull) {
      pieces_[position] = llvm::Constant::getNullValue(field.type);
      return;
    }
    const Buffer &own = buffers_[*field.pointee];
    Target target{*field.pointee, own.drawRecord(random_)};
    const auto earlier = lastOfKin_.find(own.kin);
    if (earlier != lastOfKin_.end() && earlier->second.shape != target.shape && !random_.oneIn(8)) {
      target = earlier->second;
      const Buffer &shared = buffers_[target.shape];
      target.offset = std::min(target.offset + shared.drawLength(random_), shared.size);
    }
    lastOfKin_[own.kin] = target;
    llvm::Constant *pointer = symbols_[target.shape];
    if (llvm::isa<llvm::GlobalVariable>(pointer)) {
      llvm::IRBuilder<> folder(pointer->getContext());
      pointer = llvm::cast<llvm::Constant>(
          folder.CreateConstGEP1_64(folder.getInt8Ty(), pointer, target.offset));
    }
    pieces_[position] = llvm::ConstantExpr::getPointerBitCastOrAddrSpaceCast(pointer, field.type);
  }

  /// Runs of bytes, with the other pieces between them. Of two that overlap, the first stays.
  llvm::Constant *assemble() const {
    llvm::LLVMContext &context = symbols_.front()->getContext();
    std::vector<llvm::Constant *> members;
    uint64_t done = 0;
    const auto addBytesUpTo = [&](uint64_t end) {
      if (end > done) {
        const auto run = llvm::ArrayRef(bytes_).slice(done, end - done);
        members.push_back(llvm::ConstantDataArray::get(context, run));
      }
    };
    for (const auto &[position, piece] : pieces_) {
      const uint64_t end = position + layout_.getTypeAllocSize(piece->getType());
      if (position >= done && end <= bytes_.size()) {
        addBytesUpTo(position);
        members.push_back(piece);
        done = end;
      }
    }
    addBytesUpTo(bytes_.size());
    return members.size() == 1 ? members.front() : llvm::ConstantStruct::getAnon(members, true);
  }

  std::span<const Buffer> buffers_;
  std::span<llvm::GlobalValue *const> symbols_;
  const NumberPool &pool_;
  Random &random_;
  const llvm::DataLayout &layout_;
  std::vector<uint8_t> bytes_;
  /// What is not plain bytes, by position: pointers and poison.
  std::map<uint64_t, llvm::Constant *> pieces_;
  // Of the record in hand.
  Style style_ = Style::Counts;
  std::map<size_t, Target> lastOfKin_;
};

} // namespace

std::vector<Buffer> addBuffers(llvm::Module &module, std::span<const Shape> shapes,
                               uint64_t arrayBytes, const NumberPool &pool, Random &random) {
  constexpr auto kExported = llvm::GlobalValue::ExternalLinkage;
  // Where pointers are narrow, several buffers must still fit in what they can address.
  const unsigned addressBits =
      std::min(module.getDataLayout().getPointerSizeInBits(), kPointerBits);
  const uint64_t mostBytes = std::min(llvm::maxUIntN(addressBits) / 8 + 1,
                                      kMostBytesInAll / std::max<size_t>(shapes.size(), 1));
  std::vector<Buffer> buffers;
  std::vector<llvm::GlobalVariable *> globals;
  std::vector<llvm::GlobalValue *> symbols;
  for (const Shape &shape : shapes) {
    Buffer &buffer = buffers.emplace_back(layOut(shape, arrayBytes, mostBytes));
    // A stand-in, as the type follows from the contents, which may point to any of the others.
    auto *global =
        new llvm::GlobalVariable(module, llvm::Type::getInt8Ty(module.getContext()), false,
                                 kExported, nullptr, "buffer" + llvm::Twine(globals.size()));
    buffer.name = global->getName();
    globals.push_back(global);
    symbols.push_back(global);
    if (shape.callee != nullptr) {
      symbols.back() = llvm::Function::Create(shape.callee, kExported, "callback", module);
      buffer.callback = symbols.back()->getName();
    }
  }
  for (size_t index = 0; index < shapes.size(); ++index) {
    llvm::Constant *contents =
        Filler(buffers, symbols, pool, random).fill(shapes[index], buffers[index]);
    auto *filled =
        new llvm::GlobalVariable(module, contents->getType(), false, kExported, contents);
    filled->setAlignment(llvm::Align(std::max(kBufferAlignment, buffers[index].alignment)));
    filled->takeName(globals[index]);
    globals[index]->replaceAllUsesWith(filled);
    std::ranges::replace(symbols, globals[index], filled);
    globals[index]->eraseFromParent();
  }
  return buffers;
}

} // namespace lockstep::generators
