; lockstep 1
; language: llvm
; The operands of an intrinsic change places, and a range on one of them does not.
; known: llvm:O3,interpret
; versions: 22
; fails: wrong-code
; blame: instcombine
; run: @f(0) == 0, nothing else

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define dso_local i32 @f(i32 %0) {
  %2 = call i32 @llvm.smax.i32(i32 -128, i32 range(i32 -2, -2147483648) %0)
  ret i32 %2
}

declare i32 @llvm.smax.i32(i32, i32) #0

attributes #0 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
