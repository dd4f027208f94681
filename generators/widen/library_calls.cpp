// LLVM knows what the C library does, and rewrites its calls where an argument is a constant.
#include "generators/widen/site.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/Module.h>

#include <string>

namespace lockstep::generators::widening {
namespace {

/// Few, so that texts often agree. One has its sign bit set.
constexpr uint32_t kUsualText = 8;
constexpr std::string_view kLetters = "aabbcd0\xe9";
constexpr uint32_t kLongestText = 20;
/// Holds two of the longest texts.
constexpr uint32_t kBufferSize = 48;
constexpr uint32_t kByteValues = 256;

llvm::Value *callNamed(Site &site, llvm::StringRef name, llvm::Type *result,
                       llvm::ArrayRef<llvm::Value *> arguments) {
  const auto types = llvm::map_to_vector(arguments, std::mem_fn(&llvm::Value::getType));
  return site.builder.CreateCall(site.value.getModule()->getOrInsertFunction(
                                     name, llvm::FunctionType::get(result, types, false)),
                                 arguments);
}

/// One call of a string function, on texts that are near copies of each other.
class StringCall {
public:
  explicit StringCall(Site &site) : site_(site) {
    model_.resize(random_.oneIn(4) ? random_.below(kLongestText) : random_.below(kUsualText));
    std::ranges::generate(model_, [&] { return random_.pick(kLetters); });
  }

  void measure() {
    llvm::Value *length = callNamed(site_, "strlen", builder_.getInt64Ty(), text().start);
    site_.observe(random_.oneIn(2) ? length : builder_.CreateIsNull(length));
  }

  void search() {
    const Text within = text();
    llvm::SmallVector<llvm::Value *> arguments = {within.start, letter()};
    const bool isBounded = random_.oneIn(2);
    if (isBounded) {
      arguments.push_back(upTo(within.size));
    }
    llvm::Value *found =
        callNamed(site_, isBounded ? "memchr" : "strchr", builder_.getPtrTy(), arguments);
    site_.observe(random_.oneIn(2)
                      ? builder_.CreateIsNull(found)
                      : (random_.oneIn(2) ? builder_.CreateICmpEQ(found, within.start) : found));
  }

  void compare() {
    const Text left = text();
    const Text right = text();
    const llvm::StringRef name = random_.pick({"strcmp", "strncmp", "memcmp", "memcmp", "bcmp"});
    llvm::SmallVector<llvm::Value *> arguments = {left.start, right.start};
    if (name != "strcmp") {
      arguments.push_back(upTo(name == "strncmp" ? kLongestText : std::min(left.size, right.size)));
    }
    llvm::Value *order = callNamed(site_, name, builder_.getInt32Ty(), arguments);
    // Only the sign is specified, and of `bcmp` not even that.
    using enum llvm::CmpInst::Predicate;
    const auto predicate =
        name == "bcmp" ? ICMP_NE : random_.pick({ICMP_EQ, ICMP_NE, ICMP_SLT, ICMP_SGT, ICMP_SGE});
    site_.observe(builder_.CreateICmp(predicate, order, builder_.getInt32(0)));
  }

  void copy() {
    llvm::Value *to = buffer();
    const Text from = text();
    const llvm::StringRef name = random_.pick({"strcpy", "stpcpy", "strcat", "strncpy", "mempcpy"});
    llvm::SmallVector<llvm::Value *> arguments = {to, from.start};
    if (name == "strncpy" || name == "mempcpy") {
      arguments.push_back(upTo(name == "strncpy" ? kBufferSize : from.size));
    } else if (name == "strcat") {
      builder_.CreateStore(builder_.getInt8(0), step(to, upTo(model_.size())));
    }
    llvm::Value *result = callNamed(site_, name, builder_.getPtrTy(), arguments);
    if (random_.oneIn(2)) {
      site_.observe(result);
    }
  }

private:
  /// It ends in a 0, and at least so many bytes may be read.
  struct Text {
    llvm::Value *start = nullptr;
    uint32_t size = 0;
  };

  llvm::Value *step(llvm::Value *pointer, llvm::Value *distance) {
    return builder_.CreateInBoundsGEP(builder_.getInt8Ty(), pointer, distance);
  }

  llvm::Value *upTo(uint32_t most) {
    if (!random_.oneIn(4)) {
      return builder_.getInt64(random_.oneIn(3) ? most : random_.below(most + 1));
    }
    return builder_.CreateURem(site_.other(builder_.getInt64Ty()), builder_.getInt64(most + 1));
  }

  /// The library looks only at its low byte.
  llvm::Value *letter() {
    if (random_.oneIn(3)) {
      const uint8_t low = random_.oneIn(4) ? 0 : random_.pick(kLetters);
      return builder_.getInt32(low + (random_.oneIn(4) ? kByteValues : 0));
    }
    llvm::Value *number = site_.convert(&site_.value, builder_.getInt32Ty());
    return random_.oneIn(3) ? number
                            : builder_.CreateAdd(builder_.CreateAnd(number, 3 | kByteValues),
                                                 builder_.getInt32(kLetters.front()));
  }

  std::string variant() {
    std::string letters = model_;
    if (!letters.empty() && random_.oneIn(2)) {
      const char other = random_.oneIn(3) ? '\0' : random_.pick(kLetters);
      letters[random_.below(letters.size())] = other;
    }
    return random_.oneIn(4) ? letters + random_.pick(kLetters) : letters;
  }

  Text literal() {
    const std::string letters = variant();
    llvm::GlobalVariable *global =
        site_.addGlobal(llvm::ConstantDataArray::getString(site_.context, letters));
    global->setConstant(true);
    return {global, static_cast<uint32_t>(letters.size()) + 1};
  }

  llvm::Value *buffer() {
    std::string letters = variant();
    letters.resize(kBufferSize - 1);
    return site_.addGlobal(llvm::ConstantDataArray::getString(site_.context, letters));
  }

  Text text() {
    if (random_.oneIn(3)) {
      llvm::Value *start = buffer();
      llvm::Value *byte = builder_.CreateTrunc(letter(), builder_.getInt8Ty());
      builder_.CreateStore(byte, step(start, upTo(model_.size())));
      return {start, kBufferSize};
    }
    const Text first = literal();
    if (random_.oneIn(4)) {
      const uint32_t most = random_.below(first.size);
      return {step(first.start, upTo(most)), first.size - most};
    }
    if (random_.oneIn(4)) {
      const Text second = literal();
      return {builder_.CreateSelect(site_.other(builder_.getInt1Ty()), first.start, second.start),
              std::min(first.size, second.size)};
    }
    return first;
  }

  Site &site_;
  Random &random_ = site_.random;
  PlainBuilder &builder_ = site_.builder;
  std::string model_;
};

llvm::Value *callOnInteger(Site &site) {
  const llvm::StringRef name =
      site.random.pick({"abs", "ffs", "ffsll", "isdigit", "isascii", "toascii"});
  llvm::Type *type = name == "ffsll" ? site.builder.getInt64Ty() : site.builder.getInt32Ty();
  return callNamed(site, name, site.builder.getInt32Ty(), site.convert(&site.value, type));
}

/// A float that is passed as a double, as C does, invites the narrower function.
llvm::Value *callOnFloat(Site &site) {
  PlainBuilder &builder = site.builder;
  llvm::Type *own = site.random.oneIn(2) ? builder.getFloatTy() : builder.getDoubleTy();
  llvm::Type *passed = site.random.oneIn(2) ? own : builder.getDoubleTy();
  llvm::SmallVector<llvm::Value *> arguments = {
      site.convert(site.convert(&site.value, own), passed)};
  std::string name =
      site.random.pick({"fabs", "sqrt", "floor", "ceil", "trunc", "round", "rint", "nearbyint"});
  if (site.random.oneIn(2)) {
    name = site.random.pick({"fmin", "fmax", "copysign", "fmod", "ldexp"});
    arguments.push_back(name == "ldexp" ? site.other(builder.getInt32Ty())
                                        : site.convert(site.other(own), passed));
  }
  return site.convert(callNamed(site, passed->isFloatTy() ? name + "f" : name, passed, arguments),
                      own);
}

} // namespace

bool callLibrary(Site &site) {
  if (site.value.getType()->isFPOrFPVectorTy()) {
    site.observe(callOnFloat(site));
  } else if (site.random.oneIn(8)) {
    site.observe(callOnInteger(site));
  } else {
    StringCall call(site);
    (call.*site.random.pick({&StringCall::measure, &StringCall::search, &StringCall::search,
                             &StringCall::compare, &StringCall::compare, &StringCall::copy}))();
  }
  return true;
}

} // namespace lockstep::generators::widening
