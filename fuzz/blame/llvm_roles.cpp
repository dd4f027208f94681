#include "fuzz/blame/llvm_roles.h"

#include <llvm/Support/Regex.h>

namespace lockstep::fuzz {

bool namesHelper(std::string_view function) {
  static const llvm::Regex scope(
      "^("
      // Containers, numbers and text.
      "std|sys|cl|hashing|detail|cfg|yaml|vfs|AP(Int|SInt|Float).*|Small.*|String.*|FoldingSet.*|"
      "Twine|Triple|raw_.*|SourceMgr|KnownBits|ConstantRange|"
      // The IR itself, and reading, checking and printing it.
      "LL(Lexer|Parser|T|VMContext.*)|AssemblyWriter|SlotTracker|TypePrinting|TypeFinder|Verifier.*"
      "|"
      "Value|ValueHandleBase|ValueSymbolTable|Use|User|.*Type|DataLayout|StructLayout|Module|"
      "Function|Argument|BasicBlock|Global(Value|Variable|Object)|Instruction|.*Inst|.*Operator|"
      "PHINode|CallBase|Constant(Int|FP|Vector|Data.*|Aggregate.*|Folder)?|(Poison|Undef)Value|"
      "Attr(ibute(List|Set.*|Impl|Funcs)?|Builder)|MD.*|Metadata.*|Dbg.*|Intrinsic.*|"
      // What passes are built from.
      "(SD)?PatternMatch|IRBuilder.*|TargetFolder|InstructionWorklist|.*DominatorTree.*|DomTree.*|"
      "Loop|LoopInfo|PreservedAnalyses|.*TTIImpl.*|TargetTransformInfo.*|TargetLibraryInfo.*|"
      // The same in the code generator.
      "TargetRegisterInfo|EVT|MVT|SDNode|SDValue|SelectionDAG|Machine(Instr|Operand|BasicBlock|"
      "Function|RegisterInfo|"
      "IRBuilder)|CSEMIRBuilder|MC.*|.*(InstPrinter|AsmPrinter|MCCodeEmitter)"
      ")$");
  static const llvm::Regex name(
      "<|^(operator|hash_|LLVM|Upgrade|RecursivelyDelete|salvage|parseDenormal|report_fatal)|"
      "TriviallyDead|::(AnalyzeNewNode|CombineTo|ReplaceNode|AddToWorklist|replaceInstUsesWith|"
      "replaceValue|eraseInstruction|eraseInstFromFunction|prepareWorklist)$");
  const size_t end = function.find("::");
  return name.match(function) ||
         (end != std::string_view::npos && scope.match(function.substr(0, end)));
}

bool namesChangeOfCode(std::string_view function) {
  static const llvm::Regex name(
      "^(IRBuilderBase::Create|(Binary|Unary)Operator::Create|[A-Za-z]*Inst::(Create|[A-Za-z]*Inst$"
      ")|"
      "User::(operator new|replaceUses)|Value::replace|InstCombiner(Impl)?::replace|"
      "Instruction::(clone|eraseFromParent|moveBefore|set|copy|and|drop)|[A-Za-z]*::add[A-Za-z]*"
      "Attr|"
      "SelectionDAG::(get(Machine|MemIntrinsic)?Node|get[A-Za-z]*(Load|Store|Shuffle|Atomic|"
      "OrTrunc|"
      "ExtendInReg|NOT|Subreg)|getBitcast|getSetCC|getSelect|ReplaceAll|Unroll|UpdateNodeOperands|"
      "MorphNodeTo|SelectNodeTo)|(Machine|CSEM)IRBuilder::build|MachineFunction::"
      "CreateMachineInstr|"
      "BuildMI|MachineInstr::(setDesc|eraseFromParent)|MachineOperand::(setReg|ChangeTo))");
  return name.match(function);
}

} // namespace lockstep::fuzz
