; lockstep 1
; language: llvm
; An fabs moves before an fpext, which may give a NaN any sign.
; known: llvm:O3,interpret
; versions: 22
; fails: wrong-code
; blame: instcombine
; run: @f(0x7e00) == 0x7fff8000000000000000000000000000 mask 0xffff8000000000000000000000000000, nothing else

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define dso_local fp128 @f(half %0) {
  %2 = fpext half %0 to fp128
  %3 = call fp128 @llvm.copysign.f128(fp128 %2, fp128 0xL00000000000000003FFEFFC000000000)
  ret fp128 %3
}

declare fp128 @llvm.copysign.f128(fp128, fp128) #0

attributes #0 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
