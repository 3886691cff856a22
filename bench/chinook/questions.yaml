# Each question with SQL written from the schema alone. Where it has ORDER BY, order counts too.
# `sale` is a view of every invoice line with its invoice, track, album, artist and genre.
What is our total revenue?: SELECT SUM(Total) FROM Invoice
Revenue by country: SELECT BillingCountry, SUM(Total) FROM Invoice GROUP BY 1
How many invoices were there in 2023?: SELECT COUNT(*) FROM Invoice WHERE YEAR(InvoiceDate) = 2023
Show me yearly sales: SELECT YEAR(InvoiceDate), SUM(Total) FROM Invoice GROUP BY 1 ORDER BY 1
Monthly revenue for 2024 as a line chart: >-
  SELECT LEFT(InvoiceDate, 7), SUM(Total) FROM Invoice WHERE YEAR(InvoiceDate) = 2024 GROUP BY 1 ORDER BY 1
Top 5 genres by revenue: SELECT genre, SUM(amount) FROM sale GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 5
Which artist has the highest sales?: SELECT artist, SUM(amount) FROM sale GROUP BY 1 ORDER BY 2 DESC LIMIT 1
How many customers do we have in each country?: SELECT Country, COUNT(*) FROM Customer GROUP BY 1
Average order value by country in 2022: >-
  SELECT BillingCountry, AVG(Total) FROM Invoice WHERE YEAR(InvoiceDate) = 2022 GROUP BY 1
Revenue from Germany in Q3 2023: >-
  SELECT SUM(Total) FROM Invoice WHERE BillingCountry = 'Germany' AND YEAR(InvoiceDate) = 2023 AND QUARTER(InvoiceDate) = 3
How many Rock tracks were sold in the USA?: >-
  SELECT SUM(Quantity) FROM sale WHERE genre = 'Rock' AND BillingCountry = 'USA'
Sales and number of orders per sales rep: >-
  SELECT e.LastName, SUM(Total), COUNT(*) FROM Invoice JOIN Customer USING (CustomerId)
  JOIN Employee e ON e.EmployeeId = SupportRepId GROUP BY 1
Quarterly revenue in 2025: >-
  SELECT CONCAT('2025-Q', QUARTER(InvoiceDate)), SUM(Total) FROM Invoice WHERE YEAR(InvoiceDate) = 2025 GROUP BY 1 ORDER BY 1
# An artist, an album and a track have this name, so the right reply is a question back.
What were Iron Maiden's sales by album?: null
What were the artist Iron Maiden's sales by album?: SELECT album, SUM(amount) FROM sale WHERE artist = 'Iron Maiden' GROUP BY 1
Countries with revenue above 100 dollars: >-
  SELECT BillingCountry, SUM(Total) FROM Invoice GROUP BY 1 HAVING SUM(Total) > 100
Compare 2024 revenue with 2023: >-
  SELECT a, b, a - b, ROUND((a - b) / b * 100, 2) FROM (SELECT SUM(IF(YEAR(InvoiceDate) = 2024, Total, 0)) a,
  SUM(IF(YEAR(InvoiceDate) = 2023, Total, 0)) b FROM Invoice) years
Units sold by media type, lowest first: >-
  SELECT m.Name, SUM(Quantity) FROM sale JOIN MediaType m USING (MediaTypeId) GROUP BY 1 ORDER BY 2, 1
Revenue by city in Canada: SELECT BillingCity, SUM(Total) FROM Invoice WHERE BillingCountry = 'Canada' GROUP BY 1
The 3 genres with the fewest tracks sold: SELECT genre, SUM(Quantity) FROM sale GROUP BY 1 ORDER BY 2, 1 LIMIT 3
Sales between March and June 2022: >-
  SELECT SUM(Total) FROM Invoice WHERE YEAR(InvoiceDate) = 2022 AND MONTH(InvoiceDate) IN (3, 4, 5, 6)
Jazz and Blues revenue by year: >-
  SELECT YEAR(InvoiceDate), SUM(amount) FROM sale WHERE genre IN ('Jazz', 'Blues') GROUP BY 1 ORDER BY 1
Average price by genre: SELECT genre, AVG(UnitPrice) FROM sale GROUP BY 1
How many customers bought AC/DC?: SELECT COUNT(DISTINCT CustomerId) FROM sale WHERE artist = 'AC/DC'
Daily revenue in February 2024: >-
  SELECT LEFT(InvoiceDate, 10), SUM(Total) FROM Invoice WHERE InvoiceDate LIKE '2024-02-%' GROUP BY 1 ORDER BY 1
Revenue by genre and year for the UK: >-
  SELECT genre, YEAR(InvoiceDate), SUM(amount) FROM sale WHERE BillingCountry = 'United Kingdom' GROUP BY 1, 2
Which month of 2021 had the most revenue?: >-
  SELECT LEFT(InvoiceDate, 7), SUM(Total) FROM Invoice WHERE YEAR(InvoiceDate) = 2021 GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 1
Orders in São Paulo since 2023: >-
  SELECT COUNT(*) FROM Invoice WHERE BillingCity = 'São Paulo' AND YEAR(InvoiceDate) >= 2023
Revenue of the track Balls to the Wall: SELECT SUM(amount) FROM sale WHERE track = 'Balls to the Wall'
What are the 10 best-selling albums by revenue?: >-
  SELECT album, SUM(amount) FROM sale GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 10
France vs Brazil sales in the first half of 2024: >-
  SELECT BillingCountry, SUM(Total) FROM Invoice WHERE BillingCountry IN ('France', 'Brazil')
  AND YEAR(InvoiceDate) = 2024 AND MONTH(InvoiceDate) <= 6 GROUP BY 1
How much revenue did Peacock generate in 2025?: >-
  SELECT SUM(Total) FROM Invoice JOIN Customer USING (CustomerId) WHERE SupportRepId = 3 AND YEAR(InvoiceDate) = 2025
Revenue growth year over year for 2025: >-
  SELECT a, b, a - b, ROUND((a - b) / b * 100, 2) FROM (SELECT SUM(IF(YEAR(InvoiceDate) = 2025, Total, 0)) a,
  SUM(IF(YEAR(InvoiceDate) = 2024, Total, 0)) b FROM Invoice) years
List the countries by number of invoices, in descending order: >-
  SELECT BillingCountry, COUNT(*) FROM Invoice GROUP BY 1 ORDER BY 2 DESC, 1
2023年各国家的销售额: SELECT BillingCountry, SUM(Total) FROM Invoice WHERE YEAR(InvoiceDate) = 2023 GROUP BY 1
销量最高的5位艺人: SELECT artist, SUM(Quantity) FROM sale GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 5
2024年第二季度美国有多少订单？: >-
  SELECT COUNT(*) FROM Invoice WHERE BillingCountry = 'USA' AND YEAR(InvoiceDate) = 2024 AND QUARTER(InvoiceDate) = 2
摇滚每年的收入是多少: SELECT YEAR(InvoiceDate), SUM(amount) FROM sale WHERE genre = 'Rock' GROUP BY 1 ORDER BY 1
德国各城市的客单价，从高到低排序: >-
  SELECT BillingCity, AVG(Total) FROM Invoice WHERE BillingCountry = 'Germany' GROUP BY 1 ORDER BY 2 DESC, 1
2022年上半年每月的订单数和客户数: >-
  SELECT LEFT(InvoiceDate, 7), COUNT(*), COUNT(DISTINCT CustomerId) FROM Invoice
  WHERE YEAR(InvoiceDate) = 2022 AND MONTH(InvoiceDate) <= 6 GROUP BY 1 ORDER BY 1
哪个流派在加拿大的销售额最高？: >-
  SELECT genre, SUM(amount) FROM sale WHERE BillingCountry = 'Canada' GROUP BY 1 ORDER BY 2 DESC LIMIT 1
