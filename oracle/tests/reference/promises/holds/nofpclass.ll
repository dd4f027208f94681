; run: @f(0.0) == 0.0
define float @f(float nofpclass(nzero inf) %x) {
  ret float %x
}
