; lockstep 1
; language: llvm
; As llvm-umul-fix-sat-i64-on-32-bits, at twice the width on x86-64.
; known: llvm:O0
; versions: 22
; fails: wrong-code
; blame: codegen (dag)
; run: @f(0xe0000000000000000000000000000000, 0x8000000000000000) == 0x1c000000000000000, nothing else

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define dso_local i128 @f(i128 %0, i128 %1) {
  %3 = call i128 @llvm.umul.fix.sat.i128(i128 %1, i128 %0, i32 126)
  ret i128 %3
}

declare i128 @llvm.umul.fix.sat.i128(i128, i128, i32 immarg) #0

attributes #0 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }
