#lang bitml

;; Alice promises to reveal a secret before block 1500000, and backs the promise with 1 BTC.

(participant "Alice" "alice-public-key")
(participant "Bob" "bob-public-key")

(contract
 (pre (deposit "Alice" 1 "alice-funding@0")
      (deposit "Bob" 0.001 "bob-funding@0")
      (secret "Alice" a "hash-of-a"))

 (choice
  (reveal (a) (split (1 -> (withdraw "Alice"))
                     (0.001 -> (withdraw "Bob"))))
  (after 1500000 (withdraw "Bob")))

 (check-liquid)
 (check "Alice" has-at-least 1 (strategy "Alice" (do-reveal a)))
 (check-query "<> (a revealed \\/ Bob has-deposit>= 100000000 satoshi)"))
