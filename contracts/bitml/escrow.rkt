#lang bitml

;; The buyer's payment waits until one side gives it up. Either can instead call the mediator, who is paid for deciding.
;; There is no timeout, so nobody can free the money alone.

(participant "Buyer" "buyer-public-key")
(participant "Seller" "seller-public-key")
(participant "Mediator" "mediator-public-key")

(define (Dispute)
  (split (0.03 -> (withdraw "Mediator"))
         (1 -> (choice (auth "Mediator" (withdraw "Buyer"))
                       (auth "Mediator" (withdraw "Seller"))))))

(define (Settle Winner Loser)
  (split (1.01 -> (withdraw Winner))
         (0.01 -> (withdraw Loser))
         (0.01 -> (withdraw "Mediator"))))

(contract
 (pre (deposit "Buyer" 1.01 "buyer-funding@0")
      (deposit "Seller" 0.01 "seller-funding@0")
      (deposit "Mediator" 0.01 "mediator-funding@0"))

 (choice
  (auth "Buyer" (ref (Settle "Seller" "Buyer")))
  (auth "Seller" (ref (Settle "Buyer" "Seller")))
  (auth "Buyer" (ref (Dispute)))
  (auth "Seller" (ref (Dispute)))))
