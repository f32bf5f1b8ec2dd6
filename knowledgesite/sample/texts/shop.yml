# The made-up repository. A PR's title is one of its area's forms around one of its subjects.
areas:
  - label: cart
    folder: shop/cart/
    reviewers: [backend-lead, backend-reviewer]
    paths: [shop/cart/discounts.py, shop/cart/services.py, shop/cart/tests.py, shop/cart/totals.py, shop/cart/views.py]
    subjects: [cart totals, coupon stacking, guest carts, saved items, cart merging, store credit, gift wrap, quantity limits, cart reminders]
    title_forms: &backend
      - Simplify {}
      - Speed up {}
      - Fix edge cases in {}
      - Add metrics for {}
      - Expose {} in the API
      - Improve error messages for {}
      - Make {} configurable per country
      - Add admin controls for {}
      - Remove the old code path for {}
      - Tighten validation in {}
  - label: checkout
    folder: shop/checkout/
    reviewers: [backend-lead, backend-reviewer, payments-reviewer]
    paths: [shop/checkout/services.py, shop/checkout/shipping.py, shop/checkout/tax.py, shop/checkout/tests.py, shop/checkout/views.py]
    subjects: [shipping rates, VAT calculation, pickup points, stock reservations, guest checkout, delivery estimates, address look-up, gift cards, express checkout]
    title_forms: *backend
  - label: catalog
    folder: shop/catalog/
    reviewers: [backend-lead, backend-reviewer]
    paths: [shop/catalog/models.py, shop/catalog/pricing.py, shop/catalog/search.py, shop/catalog/tests.py, shop/catalog/views.py]
    subjects: [product search, sale prices, category pages, product variants, stock alerts, related products, the supplier feed, bundles]
    title_forms: *backend
  - label: orders
    folder: shop/orders/
    reviewers: [backend-lead, backend-reviewer]
    paths: [shop/orders/invoices.py, shop/orders/models.py, shop/orders/services.py, shop/orders/tasks.py, shop/orders/tests.py, shop/orders/views.py]
    subjects: [invoices, returns, order cancellation, parcel tracking, the warehouse export, split shipments, credit notes, back orders, reordering]
    title_forms: *backend
  - label: payments
    folder: shop/payments/
    reviewers: [payments-reviewer, backend-lead]
    paths: [shop/payments/gateway.py, shop/payments/refunds.py, shop/payments/tests.py, shop/payments/views.py, shop/payments/webhooks.py]
    subjects: [partial refunds, saved cards, payment webhooks, payment retries, bank transfers, chargebacks, payout reports, delayed capture]
    title_forms: *backend
  - label: accounts
    folder: shop/accounts/
    reviewers: [backend-lead, backend-reviewer, security-reviewer]
    paths: [shop/accounts/models.py, shop/accounts/services.py, shop/accounts/tests.py, shop/accounts/views.py]
    subjects: [password reset, the address book, sign-up, wishlists, loyalty points, account deletion, newsletter consent]
    title_forms: *backend
  - label: platform
    folder: shop/core/
    reviewers: [backend-lead, platform-reviewer]
    paths: [shop/core/alerts.py, shop/core/factories.py, shop/core/mail.py, shop/core/middleware.py, shop/core/money.py, shop/core/settings.py]
    subjects: [the task queue, page caching, health checks, rate limiting, file storage, request tracing]
    title_forms: ["Tune {}", "Upgrade the library behind {}", "Simplify the set-up of {}", "Fix {} on staging", "Add metrics for {}"]
  - label: storefront
    folder: web/
    reviewers: [frontend-lead, frontend-reviewer, design-reviewer]
    paths:
      - web/src/CartDrawer.tsx
      - web/src/CheckoutForm.tsx
      - web/src/Gallery.tsx
      - web/src/Header.tsx
      - web/src/OrderHistory.tsx
      - web/src/ProductCard.tsx
      - web/src/SearchBox.tsx
      - web/src/api.ts
      - web/tests/cart.test.tsx
      - web/tests/catalog.test.tsx
      - web/tests/checkout.test.tsx
    subjects: [the cart drawer, the checkout form, the photo gallery, the header, order history, product cards, the search box, the size picker, the filter panel, the account menu, the payment step, the home page, the wishlist page, the returns form]
    title_forms:
      - Redesign {}
      - Fix the layout of {} on phones
      - Add a loading state to {}
      - Make {} usable by keyboard
      - Show errors inline in {}
      - Split {} into smaller components
      - Support dark mode in {}
      - Cut needless renders in {}
      - Update the copy in {}
      - Track clicks in {}
      - Fix focus handling in {}
  - label: database
    folder: db/
    reviewers: [database-reviewer, backend-lead]
    paths:
      - db/migrations/0031_order_status.sql
      - db/migrations/0036_product_slugs.sql
      - db/migrations/0042_cart_expiry.sql
      - db/migrations/0047_payment_reference.sql
      - db/migrations/0053_customer_email.sql
      - db/migrations/0058_returns.sql
      - db/schema.sql
    subjects: [orders, products, carts, payments, customers, order lines]
    title_forms: ["Index the {} table", "Add missing constraints to {}", "Drop unused columns from {}", "Backfill timestamps on {}", "Speed up reports on {}"]
  - label: docs
    folder: docs/
    reviewers: [docs-reviewer, backend-lead]
    paths: [docs/api.md, docs/configuration.md, docs/deploying.md, docs/runbook.md, docs/setup.md]
    subjects: [the API guide, the runbook, the set-up guide, the deploy checklist, the configuration reference]
    title_forms: ["Bring {} up to date", "Add examples to {}", "Fix broken links in {}", "Shorten {}", "Reorganise {}"]

other_paths: [CHANGELOG.md, Makefile, README.md, manage.py, pyproject.toml, web/package.json]

files:
  AGENTS.md: |
    # Working on the shop

    The back end is Django, in `shop/`. The storefront is React and TypeScript, in `web/`.

    ## Commands

    - Run `make test` before you open a pull request.
    - Run `make dev` to serve the shop with demo products.

    ## Conventions

    - Use the logger instead of `print()`.
    - Schema changes are plain SQL files in `db/migrations/`. Never edit a migration that has been merged.
    - Ask before adding a dependency.
    - Leave `db/schema.sql` alone; it is generated.
  CONTRIBUTING.md: |
    # Contributing

    Follow `docs/setup.md` to get the shop running.

    ## Pull requests

    - Branch from `main`, and keep each pull request to one change.
    - One approval is enough, except in `shop/payments/`, which needs two.
    - We squash on merge, so write the title as a commit subject.

    ## Storefront

    - Use default exports for React components.
    - Support the last two versions of each major browser.
