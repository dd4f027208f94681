; lockstep 1
; language: llvm
; As llvm-x86-minnum-of-opposite-zeros, through fminl.
; known: llvm:O0
; versions: 22
; known: llvm:O2
; versions: 22
; fails: wrong-code
; blame: codegen (dag)
; cause: minnum and maxnum do not order zeros
; run: @f(0, 0, 0, 0, 0, 0, 0, 0) == {0x80000000000000000000, 0x80000000000000000000, 0x80000000000000000000, 0x80000000000000000000, 0x80000000000000000000, 0x80000000000000000000, 0x80000000000000000000, 0x80000000000000000000}, nothing else

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define dso_local <8 x x86_fp80> @f(<8 x x86_fp80> %0) {
  %2 = call <8 x x86_fp80> @llvm.minnum.v8f80(<8 x x86_fp80> splat (x86_fp80 0xK80000000000000000000), <8 x x86_fp80> %0)
  ret <8 x x86_fp80> %2
}

declare <8 x x86_fp80> @llvm.minnum.v8f80(<8 x x86_fp80>, <8 x x86_fp80>) #0

attributes #0 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
