#lang bitml

;; swap.rkt with one flaw: the refund needs Alice's authorisation, so she can freeze Bob's bitcoin by doing nothing.

(participant "Alice" "alice-public-key")
(participant "Bob" "bob-public-key")

(contract
 (pre (deposit "Bob" 1 "bob-funding@0")
      (fee "Alice" 0.0001 "alice-fee@0")
      (secret "Alice" s "hash-of-s"))

 (choice
  (reveal (s) (withdraw "Alice"))
  (after 900000 (auth "Alice" (withdraw "Bob"))))

 ;; The bitcoin is never frozen, whatever either of them does.
 (check-liquid)
 ;; Alice is sure of the bitcoin if she reveals.
 (check "Alice" has-at-least 1 (strategy "Alice" (do-reveal s)))
 ;; Bob is sure of his refund if she does not.
 (check "Bob" has-at-least 1 (strategy "Alice" (not-reveal s)))
 ;; Either way Bob ends with his bitcoin, or with the secret that unlocks the tokens.
 (check-query "<> [] (s revealed \\/ Bob has-deposit>= 100000000 satoshi)"))
