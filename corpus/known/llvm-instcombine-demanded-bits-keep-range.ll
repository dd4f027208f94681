; lockstep 1
; language: llvm
; A rotation loses bits that are not demanded, and keeps its range.
; known: llvm:O3,interpret
; versions: 22
; fails: wrong-code
; blame: instcombine
; run: @f(-2) == -1, nothing else

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define dso_local i16 @f(i32 %0) {
  %2 = call range(i32 -452984833, 0) i32 @llvm.bswap.i32(i32 %0)
  %3 = call range(i32 -226492417, -8388608) i32 @llvm.fshl.i32(i32 %2, i32 %2, i32 31)
  %4 = trunc i32 %3 to i16
  ret i16 %4
}

declare i32 @llvm.bswap.i32(i32) #0

declare i32 @llvm.fshl.i32(i32, i32, i32) #0

attributes #0 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
