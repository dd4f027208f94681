; lockstep 1
; language: llvm
; A select becomes a clamp, and uses a minimum whose range held only where it was chosen.
; known: llvm:O2
; versions: 22
; fails: wrong-code
; blame: instcombine
; run: @f(-32768) == -21069, nothing else

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define dso_local i16 @f(i16 %0) {
  %2 = icmp sle i16 %0, -21069
  %3 = call range(i16 -2, -32768) i16 @llvm.smin.i16(i16 %0, i16 0)
  %4 = select i1 %2, i16 -21069, i16 %3
  ret i16 %4
}

declare i16 @llvm.smin.i16(i16, i16) #0

attributes #0 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
