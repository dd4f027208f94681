#include "generators/widen/site.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/Module.h>

#include <string>

// Guaranteed tail calls. Under `tailcc` the callee may need more stack or less than its caller, and
// under any convention it may be handed a copy of a record.
namespace lockstep::generators::widening {
namespace {

constexpr unsigned kMostParameters = 14;
constexpr uint64_t kRecordWords = 4;

class TailCalls {
public:
  TailCalls(Site &site, llvm::CallingConv::ID convention)
      : site_(site), random_(site.random), convention_(convention),
        word_(site.builder.getInt64Ty()), record_(llvm::ArrayType::get(word_, kRecordWords)) {}

  void write() {
    // Other conventions ask that caller and callee have one signature.
    const bool mayDiffer = convention_ != llvm::CallingConv::C;
    llvm::FunctionType *own = drawSignature(!mayDiffer);
    llvm::Function &first = defineLeaf(mayDiffer ? drawSignature(false) : own);
    llvm::Function &second = defineLeaf(mayDiffer ? drawSignature(false) : own);
    llvm::Function &chooser = declare(own);
    defineChooser(chooser, first, second);

    llvm::SmallVector<llvm::Value *> arguments = {site_.convert(&site_.value, word_)};
    for (llvm::Type *type : own->params().drop_front()) {
      arguments.push_back(type->isPointerTy() ? addRecord() : site_.other(type));
    }
    site_.observe(call(site_.builder, chooser, arguments));
  }

private:
  llvm::Value *addRecord() {
    llvm::SmallVector<llvm::Constant *> words(kRecordWords);
    std::ranges::generate(words, [&] { return site_.draft.drawConstant(word_); });
    return site_.addGlobal(llvm::ConstantArray::get(record_, words));
  }

  llvm::FunctionType *drawSignature(bool hasRecords) {
    PlainBuilder &builder = site_.builder;
    llvm::SmallVector<llvm::Type *> types = {word_};
    for (uint32_t count = random_.below(random_.oneIn(2) ? 3 : kMostParameters); count > 0;
         --count) {
      types.push_back(hasRecords && random_.oneIn(3)
                          ? builder.getPtrTy()
                          : random_.pick<llvm::Type *>(
                                {word_, word_, builder.getInt32Ty(), builder.getDoubleTy()}));
    }
    return llvm::FunctionType::get(word_, types, false);
  }

  llvm::Function &declare(llvm::FunctionType *type) {
    llvm::Module &module = *site_.value.getModule();
    auto *function = llvm::Function::Create(type, llvm::GlobalValue::InternalLinkage,
                                            "onward" + std::to_string(module.size()), module);
    function->setCallingConv(convention_);
    for (llvm::Argument &parameter : function->args()) {
      if (parameter.getType()->isPointerTy()) {
        parameter.addAttr(llvm::Attribute::getWithByValType(site_.context, record_));
        parameter.addAttr(
            llvm::Attribute::getWithAlignment(site_.context, llvm::Align(sizeof(uint64_t))));
      }
    }
    function->addFnAttr(llvm::Attribute::NoInline);
    function->setDoesNotThrow();
    return *function;
  }

  llvm::CallInst *call(PlainBuilder &builder, llvm::Function &callee,
                       llvm::ArrayRef<llvm::Value *> arguments) const {
    llvm::CallInst *result = builder.CreateCall(&callee, arguments);
    result->setCallingConv(convention_);
    result->setAttributes(callee.getAttributes().removeFnAttributes(site_.context));
    return result;
  }

  /// Its result depends on each argument and on its position.
  llvm::Function &defineLeaf(llvm::FunctionType *type) {
    llvm::Function &leaf = declare(type);
    PlainBuilder builder(llvm::BasicBlock::Create(site_.context, "", &leaf));
    llvm::Value *sum = site_.draft.drawConstant(word_);
    for (llvm::Argument &parameter : leaf.args()) {
      llvm::Value *term = &parameter;
      if (term->getType()->isPointerTy()) {
        term = builder.CreateLoad(
            word_, builder.CreateConstGEP1_64(word_, term, random_.below(kRecordWords)));
      }
      term = builder.CreateZExtOrBitCast(term, word_);
      sum = builder.CreateAdd(builder.CreateMul(sum, builder.getInt64(3)), term);
    }
    builder.CreateRet(sum);
    return leaf;
  }

  void defineChooser(llvm::Function &chooser, llvm::Function &first, llvm::Function &second) {
    PlainBuilder builder(llvm::BasicBlock::Create(site_.context, "", &chooser));
    auto *odd = llvm::BasicBlock::Create(site_.context, "", &chooser);
    auto *even = llvm::BasicBlock::Create(site_.context, "", &chooser);
    builder.CreateCondBr(builder.CreateTrunc(chooser.getArg(0), builder.getInt1Ty()), odd, even);
    for (const auto [block, callee] : {std::pair{odd, &first}, {even, &second}}) {
      builder.SetInsertPoint(block);
      const auto arguments = llvm::map_to_vector(
          callee->args(), [&](const llvm::Argument &wanted) { return pass(chooser, wanted); });
      llvm::CallInst *result = call(builder, *callee, arguments);
      result->setTailCallKind(llvm::CallInst::TCK_MustTail);
      builder.CreateRet(result);
    }
  }

  /// One of the caller's own, often from another position, or else a constant.
  llvm::Value *pass(llvm::Function &caller, const llvm::Argument &wanted) {
    std::vector<llvm::Value *> own;
    for (llvm::Argument &parameter : caller.args()) {
      if (parameter.getType() == wanted.getType()) {
        own.push_back(&parameter);
      }
    }
    return own.empty() || (!wanted.getType()->isPointerTy() && random_.oneIn(4))
               ? site_.draft.drawConstant(wanted.getType())
               : random_.pick(own);
  }

  Site &site_;
  Random &random_;
  llvm::CallingConv::ID convention_;
  llvm::Type *word_;
  llvm::ArrayType *record_;
};

} // namespace

bool makeTailCalls(Site &site) {
  TailCalls(site, llvm::CallingConv::C).write();
  return true;
}

bool makeUnevenTailCalls(Site &site) {
  TailCalls(site, site.random.pick({llvm::CallingConv::Tail, llvm::CallingConv::Tail,
                                    llvm::CallingConv::SwiftTail}))
      .write();
  return true;
}

} // namespace lockstep::generators::widening
