#include "oracle/engines/llvm/folder_program.h"

#include <fmt/format.h>

#include <string_view>

namespace lockstep::oracle {
namespace {

constexpr std::string_view kProgramOpening = R"(// usage: fold INPUT.ll OUTPUT.ll
// Asks IRBuilder's folder about each instruction, as IRBuilder does before it creates one, and
// prints every fold.

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/InstSimplifyFolder.h>
#include <llvm/IR/ConstantFolder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/SourceMgr.h>

using namespace llvm;

static Value *fold(const IRBuilderFolder &F, Instruction &I) {
  SmallVector<Value *> Ops(I.operands());
  if (auto *B = dyn_cast<BinaryOperator>(&I)) {
    if (isa<OverflowingBinaryOperator>(I))
      return F.FoldNoWrapBinOp(B->getOpcode(), Ops[0], Ops[1], I.hasNoUnsignedWrap(),
                               I.hasNoSignedWrap());
    if (isa<PossiblyExactOperator>(I))
      return F.FoldExactBinOp(B->getOpcode(), Ops[0], Ops[1], I.isExact());
    return F.FoldBinOp(B->getOpcode(), Ops[0], Ops[1]);
  }
  if (auto *U = dyn_cast<UnaryOperator>(&I))
    return F.FoldUnOpFMF(U->getOpcode(), Ops[0], {});
  if (auto *C = dyn_cast<CmpInst>(&I))
    return F.FoldCmp(C->getPredicate(), Ops[0], Ops[1]);
  if (auto *C = dyn_cast<CastInst>(&I))
    return F.FoldCast(C->getOpcode(), Ops[0], I.getType());
  if (auto *G = dyn_cast<GetElementPtrInst>(&I))
    return F.FoldGEP(G->getSourceElementType(), Ops[0], Ops[1], G->getNoWrapFlags());
  if (isa<SelectInst>(I))
    return F.FoldSelect(Ops[0], Ops[1], Ops[2]);
  if (auto *E = dyn_cast<ExtractValueInst>(&I))
    return F.FoldExtractValue(Ops[0], E->getIndices());
  if (auto *E = dyn_cast<InsertValueInst>(&I))
    return F.FoldInsertValue(Ops[0], Ops[1], E->getIndices());
  if (isa<ExtractElementInst>(I))
    return F.FoldExtractElement(Ops[0], Ops[1]);
  if (isa<InsertElementInst>(I))
    return F.FoldInsertElement(Ops[0], Ops[1], Ops[2]);
  if (auto *S = dyn_cast<ShuffleVectorInst>(&I))
    return F.FoldShuffleVector(Ops[0], Ops[1], S->getShuffleMask());
  if (auto *C = dyn_cast<IntrinsicInst>(&I); C && C->arg_size() == 2 && C->doesNotAccessMemory())
    return F.FoldBinaryIntrinsic(C->getIntrinsicID(), Ops[0], Ops[1], I.getType());
  return nullptr;
}

int main(int, char **Arguments) {
  LLVMContext Context;
  SMDiagnostic Diagnostic;
  std::unique_ptr<Module> M = parseIRFile(Arguments[1], Diagnostic, Context);
  if (!M) {
    Diagnostic.print(Arguments[0], errs());
    return 1;
  }
  M->setDataLayout("e-m:e-i64:64-i128:128-f80:128-n8:16:32:64-S128");
)";

constexpr std::string_view kProgramClosing = R"(  for (Function &F : *M) {
    if (F.isDeclaration())
      continue;
    for (BasicBlock *Block : ReversePostOrderTraversal<Function *>(&F))
      for (Instruction &I : make_early_inc_range(*Block))
        if (Value *Folded = fold(Folder, I)) {
          errs() << I << "\n    folds to " << *Folded << "\n";
          I.replaceAllUsesWith(Folded);
          I.eraseFromParent();
        }
  }
  if (verifyModule(*M, &errs()))
    report_fatal_error("Broken module found");
  std::error_code Error;
  raw_fd_ostream(Arguments[2], Error) << *M;
  return Error ? 1 : 0;
}
)";

} // namespace

std::string folderProgram(LlvmFolder folder) {
  const std::string_view arguments = folder == LlvmFolder::Simplify ? "(M->getDataLayout())" : "";
  return fmt::format("{}  {} Folder{};\n{}", kProgramOpening, classOf(folder), arguments,
                     kProgramClosing);
}

} // namespace lockstep::oracle
