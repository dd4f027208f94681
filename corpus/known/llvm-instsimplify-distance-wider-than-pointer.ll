; lockstep 1
; language: llvm
; The distance of two pointers, in an integer wider than they are, is folded as if they could not wrap.
; known: llvm-22:O2,target=thumbv7
; versions: 22
; fails: wrong-code
; blame: early-cse
; run: @f(null) == 0xffffffff

target datalayout = "e-m:e-p:32:32-Fi8-i64:64-v128:64:128-a:0:32-n32-S64"
target triple = "thumbv7-unknown-linux-gnueabihf"

define dso_local i64 @f(ptr %0) #0 {
  %2 = getelementptr i8, ptr %0, i64 -1
  %3 = ptrtoint ptr %2 to i64
  %4 = ptrtoint ptr %0 to i64
  %5 = sub i64 %3, %4
  ret i64 %5
}

attributes #0 = { nounwind }
