# Requests that the team has acted on but that have not landed. The form is that of undecided.yml.

- name: no-any
  category: style
  rule: Don't use `any` in TypeScript; write the type, or use `unknown` and narrow it.
  fate: discussing
  days_ago: [230, 8]
  decided_days_ago: 3
  comments:
    - [web/src/api.ts, 'export async function getCart(): Promise<any> {', "Please avoid `any`, we have a `Cart` type for this.", {fix: 'export async function getCart(): Promise<Cart> {'}]
    - [web/src/CheckoutForm.tsx, 'const onChange = (event: any) => {', "Can this get a proper type instead of `any`?"]
    - [web/src/api.ts, 'function parseError(body: any) {', "Replace `any` with `unknown` and narrow the type. `any` turns off type checking for everything read from this value.", {by: coderabbit}]
    - [web/src/Gallery.tsx, 'const photos = (product as any).photos;', "The cast to `any` hides a real type error. Fix the type instead."]
    - [web/src/SearchBox.tsx, 'const [hits, setHits] = useState<any[]>([]);', "No `any` please, type it as `SearchHit[]`."]
    - [web/src/OrderHistory.tsx, 'function Row({ order }: any) {', "Using `any` here loses type safety. Consider declaring a type for the props.", {by: copilot}]

- name: pr-screenshots
  category: process
  rule: Put before and after screenshots in the description of a PR that changes the UI.
  fate: snoozed
  days_ago: [280, 25]
  decided_days_ago: 12
  comments:
    - [web/src/Header.tsx, '', "Could you add a screenshot to the PR description?", {kind: conversation}]
    - [web/src/CartDrawer.tsx, '', "Please put before and after screenshots in the description, it's hard to review a UI change from the diff.", {kind: review}]
    - [web/src/ProductCard.tsx, '', "Can we get a screenshot in the description, on a phone too?", {kind: conversation}]
    - [web/src/CheckoutForm.tsx, '', "UI changes need screenshots in the PR description.", {kind: review}]
    - [web/src/Gallery.tsx, '', "Mind attaching before/after screenshots to the PR? I can't run the branch today.", {kind: conversation}]

- name: sort-imports
  category: style
  rule: Sort imports alphabetically.
  fate: rejected
  days_ago: [330, 70]
  decided_days_ago: 60
  comments:
    - [shop/cart/views.py, 'from shop.core import money, alerts', "nit: sort the imports alphabetically", {fix: 'from shop.core import alerts, money'}]
    - [shop/orders/tasks.py, 'import os, csv', "These imports are out of order, please sort them."]
    - [shop/catalog/search.py, 'from typing import Sequence, Any', "Could you keep the imports in alphabetical order?"]
    - [shop/accounts/services.py, 'from datetime import timedelta, date', "Imports should be sorted."]
    - [shop/payments/webhooks.py, 'import json, hmac', "Tiny thing, but please sort these imports alphabetically like the rest of the file."]

- name: request-timeouts
  category: correctness
  rule: Pass a `timeout` to every outgoing HTTP request.
  fate: approved
  days_ago: [200, 6]
  decided_days_ago: 1
  comments:
    - [shop/checkout/shipping.py, 'response = requests.get(RATES_URL, params=query)', "Add a `timeout`. Without one the request can hang forever and take a worker with it.", {fix: 'response = requests.get(RATES_URL, params=query, timeout=5)'}]
    - [shop/payments/gateway.py, 'requests.post(url, json=payload)', "This HTTP request has no timeout, please set one."]
    - [shop/orders/tasks.py, 'label = requests.get(shipment.label_url).content', "Set a `timeout` on this request. `requests` waits indefinitely by default, so a stalled carrier will hang the task.", {by: coderabbit}]
    - [shop/checkout/tax.py, 'reply = requests.get(f"{VAT_CHECK_URL}/{number}")', "What if their server hangs? Every outgoing request needs a `timeout`."]
    - [shop/accounts/services.py, 'requests.post(NEWSLETTER_URL, json=member)', "Missing `timeout=` on the request."]
    - [shop/catalog/pricing.py, 'rates = requests.get(EXCHANGE_URL).json()', "Please pass a timeout to `requests.get`, a few seconds is plenty."]

- name: document-settings
  category: documentation
  rule: Document every new environment variable in `docs/configuration.md`.
  fate: issue_open
  days_ago: [250, 14]
  decided_days_ago: 6
  comments:
    - [shop/core/settings.py, 'SEARCH_URL = env("SEARCH_URL")', "Please document the new environment variable in `docs/configuration.md`."]
    - [shop/core/settings.py, 'CARRIER_ACCOUNT = env("CARRIER_ACCOUNT")', "This env variable isn't in the configuration docs. Can you add it?"]
    - [shop/payments/gateway.py, 'REGION = env("GATEWAY_REGION", default="eu")', "New environment variables need a line in `docs/configuration.md`, with the default."]
    - [shop/core/settings.py, 'CDN_HOST = env("CDN_HOST")', "`CDN_HOST` is undocumented. Add the environment variable to `docs/configuration.md`.", {by: anthropic, kind: review}]
    - [shop/orders/tasks.py, 'BUCKET = env("EXPORT_BUCKET")', "Document this environment variable, or the next person's deploy fails with a KeyError."]

- name: concurrent-indexes
  category: performance
  rule: Create indexes with `CREATE INDEX CONCURRENTLY`, so that a migration does not lock the table.
  fate: pr_open
  days_ago: [290, 10]
  decided_days_ago: 4
  comments:
    - [db/migrations/0031_order_status.sql, 'CREATE INDEX order_status ON orders (status);', "Create the index `CONCURRENTLY`, or it locks the orders table while it builds.", {fix: 'CREATE INDEX CONCURRENTLY order_status ON orders (status);'}]
    - [db/migrations/0036_product_slugs.sql, 'CREATE UNIQUE INDEX product_slug ON products (slug);', "Needs `CONCURRENTLY`, a plain index build blocks writes to the table."]
    - [db/migrations/0042_cart_expiry.sql, 'CREATE INDEX cart_updated ON carts (updated_at);', "Can we build this index concurrently? That table has 9 million rows and would be locked for minutes."]
    - [db/migrations/0047_payment_reference.sql, 'CREATE INDEX payment_ref ON payments (reference);', "Use `CREATE INDEX CONCURRENTLY`. A regular index build locks the table against writes for the whole migration.", {by: coderabbit}]
    - [db/migrations/0053_customer_email.sql, 'CREATE INDEX customer_email ON customers (lower(email));', "Please add `CONCURRENTLY` to the index so we don't lock out sign-ups during the deploy."]
    - [db/migrations/0058_returns.sql, 'CREATE INDEX line_return ON order_lines (return_id);', "`CREATE INDEX CONCURRENTLY` here, we can't lock this table."]

- name: changelog-entry
  category: process
  rule: Add a changelog entry for every change that customers can see.
  fate: issue_closed
  days_ago: [310, 55]
  decided_days_ago: 45
  comments:
    - [shop/checkout/services.py, '', "Please add a changelog entry, customers will notice this.", {kind: review}]
    - [shop/cart/discounts.py, '', "This is missing an entry in the changelog.", {kind: conversation}]
    - [web/src/SearchBox.tsx, '', "Could you add a line to CHANGELOG.md? Support reads it to learn what changed.", {kind: conversation}]
    - [shop/orders/services.py, '', "Needs a changelog entry before merging.", {kind: review}]
    - [shop/accounts/views.py, '', "Don't forget to update the changelog for this one.", {kind: conversation}]

- name: use-factories
  category: testing
  rule: Build test data with the factories in `shop/core/factories.py`, not with `objects.create`.
  fate: pr_closed
  days_ago: [270, 40]
  decided_days_ago: 30
  comments:
    - [shop/orders/tests.py, 'order = Order.objects.create(customer=customer, status="new", total=0)', "Use the factory instead of `objects.create` in tests.", {fix: 'order = OrderFactory(customer=customer)'}]
    - [shop/catalog/tests.py, 'product = Product.objects.create(name="Mug", slug="mug", price=8)', "There's a factory for this test data, please use `ProductFactory`."]
    - [shop/cart/tests.py, 'cart = Cart.objects.create(session="abc", currency="EUR")', "Could the test use a factory? With `objects.create` it breaks whenever we add a required field."]
    - [shop/accounts/tests.py, 'user = Customer.objects.create(email="a@example.com")', "Prefer our factories over creating test objects by hand."]
    - [shop/payments/tests.py, 'payment = Payment.objects.create(order=order, amount=10, state="new")', "I'd build this test data with the factory and set only the field that matters."]
