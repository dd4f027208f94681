; lockstep 1
; language: llvm
; A select puts its constant into a call that always runs, and whose noundef range it breaks.
; known: llvm:O3,interpret
; versions: 22
; fails: wrong-code
; blame: instcombine
; run: @f(0, 0, 0) == 0, nothing else

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define dso_local i64 @f(i64 %0, i64 %1, i64 %2) {
  %4 = sub i64 %2, 72340172838076673
  %5 = call noundef range(i64 -9223372036854775808, -72340172838076670) i64 @llvm.smin.i64(i64 %4, i64 %1)
  %6 = icmp eq i64 %2, 28
  %7 = select i1 %6, i64 %5, i64 %0
  ret i64 %7
}

declare i64 @llvm.smin.i64(i64, i64) #0

attributes #0 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
